//! The state of making one case, and its simplest choices. The files beside this one add the rest.

use fastrand::Rng;

use super::names::Names;
use crate::meaning::leaves::{LEAVES, Leaf, Trait};
use crate::meaning::model::{DefaultImpl, Field, Head, Type, Version};

pub struct Generator {
    pub rng: Rng,
    pub names: Names,
    /// The group of the case's embedded roots.
    pub group: String,
    /// Whether `immutable` and the one-of markers may stand here.
    pub allows_rules: bool,
    /// Whether the case will have a spoke.
    pub has_versions: bool,
}

impl Generator {
    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.rng.choice(choices).unwrap()
    }

    pub fn leaf_where(&mut self, fits: impl Fn(&Leaf) -> bool) -> Type {
        let fitting = LEAVES.iter().filter(|leaf| fits(leaf));
        let weighted = Vec::from_iter(fitting.flat_map(|leaf| vec![leaf; leaf.weight]));
        Type::Leaf(self.pick(&weighted))
    }

    pub fn leaf_with(&mut self, wanted: Trait) -> Type {
        self.leaf_where(|leaf| leaf.is(wanted))
    }

    pub fn bounded_leaf(&mut self) -> Type {
        self.leaf_where(|leaf| !leaf.markers.is_empty())
    }

    pub fn head(&mut self) -> Head {
        Head {
            name: self.names.of_type(),
            version: Version::Hub,
            is_immutable: false,
            is_ordered: false,
            default_impl: DefaultImpl::None,
            default_marker: None,
            hub_only: Vec::new(),
            within: None,
        }
    }

    pub fn plain_field(&mut self, ty: Type) -> Field {
        Field::plain(self.names.of_field(&mut self.rng, 8), ty)
    }

    /// Runs `make` where no rule may stand.
    pub fn without_rules<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let allowed = std::mem::replace(&mut self.allows_rules, false);
        let made = make(self);
        self.allows_rules = allowed;
        made
    }
}
