//! What schemars takes a field's type for, as far as its source tells.
//!
//! Its `length` bounds a string or a list, and does nothing to anything else. So the marker that
//! stands for it depends on the type.

use syn::{Attribute, Data, Field, GenericArgument, PathArguments, PathSegment, Type};

use super::declared::Declared;
use super::entries::{entries_of, find};
use super::names::{Target, resolve};
use super::stand_in::StandIn;
use super::tree::{ModuleId, Tree};

/// Aliases and newtypes are followed this far. Only a cycle goes on.
const MAX_STEPS: usize = 32;

const POINTERS: &str = "Box Arc Rc";
const TEXTS: &str = "String str Cow PathBuf Url Uuid IpAddr Ipv4Addr Ipv6Addr SocketAddr";
const NUMBERS: &str = "i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64 NonZero NonZeroI8 \
                       NonZeroI16 NonZeroI32 NonZeroI64 NonZeroU8 NonZeroU16 NonZeroU32 \
                       NonZeroU64 NonZeroUsize";
const LISTS: &str = "Vec VecDeque LinkedList BTreeSet HashSet IndexSet";
const MAPS: &str = "BTreeMap HashMap IndexMap";

/// A type as it is written, and the module whose names it uses.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub tree: &'a Tree,
    pub module: ModuleId,
    pub ty: &'a Type,
}

/// The `type` of a schema.
#[derive(Clone, Copy)]
pub enum Sort<'a> {
    Text,
    Number,
    /// With the type of its items.
    List(Written<'a>),
    Other,
}

impl<'a> Written<'a> {
    /// The type of one of `declared`'s fields.
    pub fn of_field(tree: &'a Tree, declared: &Declared, field: &'a Field) -> Self {
        let (module, ty) = (declared.module, &field.ty);
        Self { tree, module, ty }
    }

    /// The type of the user's that it names.
    pub fn declaration(self) -> Option<&'a Declared> {
        match self.bare().target()? {
            Target::Type(id) => Some(&self.tree.types[id]),
            _ => None,
        }
    }

    /// The `T`, if it is an `Option<T>`.
    pub fn optional(self) -> Option<Self> {
        self.bare().argument_of("Option")
    }

    /// Whether it is a `transparent` struct of an `Option`, which schemars takes for one.
    pub fn is_option_in_disguise(self) -> bool {
        let uncovered = |outer: &Self| {
            outer.declaration()?.serde("transparent")?;
            outer.content()
        };
        let layers = std::iter::successors(uncovered(&self), uncovered);
        layers.take(MAX_STEPS).any(|it| it.optional().is_some())
    }

    /// The type of its keys, if it is a map.
    pub fn key(self) -> Option<Self> {
        let key = self.bare().argument_of(MAPS)?;
        // That of a generic alias is one of its parameters, and mostly the first.
        let is_a_parameter =
            self.aliased().is_some() && key.target().is_none() && key.sort().is_none();
        let argument = self.parts().into_iter().next().filter(|_| is_a_parameter);
        argument.or(Some(key))
    }

    /// Whether it is from another crate, and has one of these names.
    pub fn is_one_of(self, names: &str) -> bool {
        self.segment_among(names).is_some()
    }

    /// `None` where only rustc could tell.
    pub fn sort(self) -> Option<Sort<'a>> {
        let mut written = self;
        for _ in 0..MAX_STEPS {
            written = written.bare();
            let inner = written.optional().or_else(|| written.content());
            match inner {
                Some(inner) => written = inner,
                None => return written.own_sort(),
            }
        }
        None
    }

    /// The types that it is written with: its arguments or its elements, or what it is an alias of.
    pub fn parts(self) -> Vec<Self> {
        let inner: Vec<&Type> = match self.ty {
            Type::Path(path) => path.path.segments.iter().flat_map(arguments).collect(),
            Type::Array(array) => vec![&array.elem],
            Type::Slice(slice) => vec![&slice.elem],
            Type::Paren(inner) => vec![&inner.elem],
            Type::Reference(reference) => vec![&reference.elem],
            Type::Tuple(tuple) => tuple.elems.iter().collect(),
            _ => Vec::new(),
        };
        let inner = inner.into_iter().map(|ty| Self { ty, ..self });
        inner.chain(self.aliased()).collect()
    }

    /// It, and its parts at any depth.
    pub fn with_all_parts(self) -> Vec<Self> {
        let mut all = vec![self];
        let mut next = 0;
        while let Some(written) = all.get(next) {
            for part in written.parts() {
                if !all.iter().any(|seen| std::ptr::eq(seen.ty, part.ty)) {
                    all.push(part);
                }
            }
            next += 1;
        }
        all
    }

    pub fn target(self) -> Option<Target<'a>> {
        match self.ty {
            Type::Path(path) if path.qself.is_none() => resolve(self.tree, self.module, &path.path),
            _ => None,
        }
    }

    /// Without the aliases and the pointers around it.
    fn bare(self) -> Self {
        let inner = |outer: &Self| outer.aliased().or_else(|| outer.argument_of(POINTERS));
        let steps = std::iter::successors(Some(self), inner);
        steps.take(MAX_STEPS).last().unwrap_or(self)
    }

    fn aliased(self) -> Option<Self> {
        match self.target()? {
            Target::Alias(module, ty) => Some(Self { module, ty, ..self }),
            _ => None,
        }
    }

    fn content(self) -> Option<Self> {
        let declared = self.declaration().filter(|it| is_as_it_looks(it))?;
        let content = declared.content()?;
        let (module, ty) = (declared.module, &content.ty);
        (!is_restated(&content.attrs)).then_some(Self { module, ty, ..self })
    }

    fn own_sort(self) -> Option<Sort<'a>> {
        if let Some(declared) = self.declaration() {
            let is_struct = matches!(declared.input.data, Data::Struct(_));
            let is_object = is_struct && declared.content().is_none() && is_as_it_looks(declared);
            return is_object.then_some(Sort::Other);
        }
        if let Type::Array(_) | Type::Slice(_) = self.ty {
            return self.parts().pop().map(Sort::List);
        }
        let scalars = [
            (TEXTS, Sort::Text),
            (NUMBERS, Sort::Number),
            (MAPS, Sort::Other),
            ("bool", Sort::Other),
        ];
        let scalar = scalars.into_iter().find(|(names, _)| self.is_one_of(names));
        let list = self.argument_of(LISTS).map(Sort::List);
        scalar.map(|(_, sort)| sort).or(list)
    }

    fn argument_of(self, names: &str) -> Option<Self> {
        let ty = arguments(self.segment_among(names)?).next()?;
        Some(Self { ty, ..self })
    }

    fn segment_among(self, names: &str) -> Option<&'a PathSegment> {
        let Type::Path(path) = self.ty else {
            return None;
        };
        let last = path.path.segments.last()?;
        let is_named = names.split_whitespace().any(|name| last.ident == name);
        (is_named && self.target().is_none()).then_some(last)
    }
}

/// Whether its schema comes of its fields alone.
fn is_as_it_looks(declared: &Declared) -> bool {
    declared.derives_its_schema() && !is_restated(&declared.input.attrs)
}

/// Whether these attributes have schemars describe something else than the type.
pub fn is_restated(attributes: &[Attribute]) -> bool {
    let is_transformed = find(&entries_of(attributes, "schemars"), "transform").is_some();
    is_transformed || StandIn::of(attributes).is_some()
}

fn arguments(segment: &PathSegment) -> impl Iterator<Item = &Type> {
    let list = match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter()
        .flatten()
        .filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        })
}
