//! One case: a struct, and perhaps its counterpart in an older version.

use fastrand::Rng;

use super::generator::Generator;
use super::names::Names;
use crate::meaning::model::Type;

/// The root that a case is a field of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    Plain,
    /// A root that flattens a map of its other keys.
    Open,
    Hub,
    Spoke,
}

impl Home {
    pub const ALL: [Self; 4] = [Self::Plain, Self::Open, Self::Hub, Self::Spoke];

    /// The name of the root's module, and a part of its group.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub struct Case {
    pub number: usize,
    /// For its values.
    pub seed: u64,
    home: Home,
    pub hub: Type,
    pub spoke: Option<Type>,
}

impl Case {
    /// It depends on nothing but these two, so that it can be run again alone.
    pub fn new(seed: u64, number: usize) -> Self {
        let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ number as u64).fork();
        let home = match rng.u8(..100) {
            0..25 => Home::Hub,
            25..28 => Home::Open,
            _ => Home::Plain,
        };
        let mut generator = Generator {
            rng,
            names: Names::new(),
            group: format!("c{number}.meaning.example.com"),
            // A rule on a value that conversion may keep is a lint.
            allows_rules: home != Home::Hub,
            has_versions: home == Home::Hub,
        };
        let depth = generator.pick(&[0, 1, 1, 1, 1, 2, 2, 3]);
        let hub = Type::Struct(generator.structure(depth).into());
        let spoke = (home == Home::Hub).then(|| generator.spoke(&hub));
        let seed = generator.rng.u64(..);
        Self {
            number,
            seed,
            home,
            hub,
            spoke,
        }
    }

    /// The name of its module, and of its field in the root's spec.
    pub fn name(&self) -> String {
        format!("c{}", self.number)
    }

    pub fn type_in(&self, home: Home) -> Option<&Type> {
        match home {
            Home::Spoke => self.spoke.as_ref(),
            _ => (home == self.home).then_some(&self.hub),
        }
    }
}
