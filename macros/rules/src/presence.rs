//! Whether a field may be absent, what it then is, and when it is written.
//!
//! The macro decides a field's [`Presence`] once, from its markers and its serde keys. Both ways of
//! implementing serde's traits follow that decision, and the field's shape stores it. Only rustc
//! knows the field's type, so whoever reads the shape calls [`Presence::with_type`] to add what an
//! `Option`, or a type with a default of its own, implies. A finished schema gives the same model
//! to the CEL checker and to `import`.

/// How a field comes and goes. `Value` is how the stage at hand holds the value of an absent field:
/// as tokens in the macro, as a marker in a shape, or as JSON in a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Presence<Value> {
    /// What the field is when an object leaves it out.
    pub absent: Absent<Value>,
    /// The schema lists it in `required`, whatever Rust would make of its absence.
    pub is_marked_required: bool,
    /// When Rust writes it.
    pub written: Written,
    /// A null decodes as the `Default` of a type that is no `Option`.
    pub null_is_absent: bool,
}

/// What a field is when an object leaves it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absent<Value> {
    /// Nothing: the object is incomplete.
    Invalid,
    /// `None`.
    None,
    /// Rust fills in this value, and the server does not.
    Implied(Value),
    /// The schema has this value as its default, so the server fills it in too.
    Defaulted(Value),
    /// This stage can't see the type.
    Unknown,
}

/// When `Serialize` writes a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// Even a `None` is written, as null.
    Always,
    /// Unless it is `None`, if its type is an `Option` at all.
    UnlessNone,
    /// Unless it has the value that its absence implies.
    UnlessImplied,
    /// Unless the user's `skip_serializing_if` holds.
    UnlessSkipped,
}

impl<Value: Copy> Presence<Value> {
    /// A field that every complete object has.
    pub const REQUIRED: Self = Self::of(Absent::Invalid);
    /// A field that is an `Option`.
    pub const OPTIONAL: Self = Self::of(Absent::None);
    /// A field of which this stage can tell nothing, or a value that is no field.
    pub const UNKNOWN: Self = Self::of(Absent::Unknown);

    /// A field that no marker says more about.
    pub const fn of(absent: Absent<Value>) -> Self {
        Self {
            absent,
            is_marked_required: false,
            written: Written::UnlessNone,
            null_is_absent: false,
        }
    }

    /// A field of a finished schema, from whether its object requires it and from its `default`.
    pub const fn in_schema(is_required: bool, default: Option<Value>) -> Self {
        let mut presence = match default {
            Some(value) => Self::of(Absent::Defaulted(value)),
            None if is_required => Self::REQUIRED,
            None => Self::OPTIONAL,
        };
        presence.is_marked_required = is_required;
        presence
    }

    /// Whether the schema lists it in `required`.
    pub const fn is_required(&self) -> bool {
        self.is_marked_required || matches!(self.absent, Absent::Invalid)
    }

    /// Whether it is certain that the schema does not.
    pub const fn is_optional(&self) -> bool {
        !self.is_required() && !matches!(self.absent, Absent::Unknown)
    }

    /// Whether a stored object may lack it: the server neither asks for it nor fills it in.
    pub const fn may_be_unset(&self) -> bool {
        self.is_optional() && self.default().is_none()
    }

    /// The value that the server fills in.
    pub const fn default(&self) -> Option<Value> {
        match self.absent {
            Absent::Defaulted(value) => Some(value),
            _ => None,
        }
    }

    /// What its absence means to the server, which fills in defaults before it asks for fields.
    pub const fn on_the_server(&self) -> Absent<Value> {
        match self.absent {
            Absent::Defaulted(_) => self.absent,
            _ if self.is_marked_required => Absent::Invalid,
            _ => self.absent,
        }
    }

    /// All but the value, as one byte. A literal costs an expansion far less than a struct does.
    /// The bits [`IS_OPTION`] and [`IS_FLATTENED`] are left free.
    pub const fn pack(&self) -> u8 {
        let absent = match self.absent {
            Absent::Implied(_) => IMPLIED,
            Absent::Defaulted(_) => DEFAULTED,
            // The type will tell.
            Absent::Invalid | Absent::None | Absent::Unknown => 0,
        };
        let required = if self.is_marked_required {
            MARKED_REQUIRED
        } else {
            0
        };
        let null = if self.null_is_absent {
            NULL_IS_ABSENT
        } else {
            0
        };
        absent | required | null | (self.written as u8) << WRITTEN_SHIFT
    }
}

/// How many of a plain struct's fields pass between its serde impls and the library in one tuple.
pub const TUPLE_LENGTH: usize = 12;

/// The bit of a packed field that says that its Rust type is an `Option`.
pub const IS_OPTION: u8 = 1;
/// The bit of a packed field that says that it has `#[serde(flatten)]`.
pub const IS_FLATTENED: u8 = 1 << 1;
const IMPLIED: u8 = 1 << 2;
const DEFAULTED: u8 = 1 << 3;
const MARKED_REQUIRED: u8 = 1 << 4;
const NULL_IS_ABSENT: u8 = 1 << 5;
const WRITTEN_SHIFT: u8 = 6;

impl Presence<()> {
    /// What the field itself declares, from the byte that [`Self::pack`] gave.
    #[inline]
    pub const fn unpack(packed: u8) -> Self {
        Self {
            absent: match packed & (IMPLIED | DEFAULTED) {
                IMPLIED => Absent::Implied(()),
                DEFAULTED => Absent::Defaulted(()),
                _ => Absent::Invalid,
            },
            is_marked_required: packed & MARKED_REQUIRED != 0,
            written: match packed >> WRITTEN_SHIFT {
                0 => Written::Always,
                1 => Written::UnlessNone,
                2 => Written::UnlessImplied,
                _ => Written::UnlessSkipped,
            },
            null_is_absent: packed & NULL_IS_ABSENT != 0,
        }
    }

    /// Adds the values to what a field declares. `by_type` is what its default or its type makes of
    /// its absence, and `implied` is the value that Rust would fill in.
    pub const fn with_type<Value: Copy>(
        self,
        by_type: Absent<Value>,
        implied: Value,
    ) -> Presence<Value> {
        let absent = match (by_type, self.absent) {
            (Absent::Defaulted(_) | Absent::None, _) | (_, Absent::Invalid) => by_type,
            _ => Absent::Implied(implied),
        };
        Presence {
            absent,
            is_marked_required: self.is_marked_required,
            written: self.written,
            null_is_absent: self.null_is_absent,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_declaration_survives_packing_beside_the_free_bits() {
        use Written::*;
        for absent in [Absent::Invalid, Absent::Implied(()), Absent::Defaulted(())] {
            for written in [Always, UnlessNone, UnlessImplied, UnlessSkipped] {
                for flags in 0..4 {
                    let declared = Presence {
                        absent,
                        written,
                        is_marked_required: flags & 1 != 0,
                        null_is_absent: flags & 2 != 0,
                    };
                    let free = IS_OPTION | IS_FLATTENED;
                    assert_eq!(declared.pack() & free, 0);
                    assert_eq!(Presence::unpack(declared.pack() | free), declared);
                }
            }
        }
    }

    #[test]
    fn a_default_or_an_option_outweighs_what_the_field_implies() {
        let absent = |declared, by_type| Presence::of(declared).with_type(by_type, "zero").absent;
        let optional = Absent::Implied(());
        assert_eq!(
            absent(optional, Absent::Defaulted("7")),
            Absent::Defaulted("7")
        );
        assert_eq!(absent(optional, Absent::None), Absent::None);
        assert_eq!(absent(optional, Absent::Invalid), Absent::Implied("zero"));
        assert_eq!(absent(optional, Absent::Unknown), Absent::Implied("zero"));
        assert_eq!(absent(Absent::Invalid, Absent::Invalid), Absent::Invalid);
        assert_eq!(absent(Absent::Invalid, Absent::Unknown), Absent::Unknown);
    }

    #[test]
    fn the_required_marker_yields_only_to_a_default() {
        let marked = |absent| Presence {
            is_marked_required: true,
            ..Presence::of(absent)
        };
        assert_eq!(marked(Absent::None).on_the_server(), Absent::Invalid);
        assert_eq!(
            marked(Absent::Defaulted(7)).on_the_server(),
            Absent::Defaulted(7)
        );
        assert!(marked(Absent::Defaulted(7)).is_required());
    }

    #[test]
    fn an_unseen_field_is_neither_required_nor_optional() {
        let unseen = Presence::<()>::UNKNOWN;
        assert!(!unseen.is_required() && !unseen.is_optional() && !unseen.may_be_unset());
        assert!(Presence::<()>::OPTIONAL.may_be_unset());
        assert!(!Presence::of(Absent::Defaulted(7)).may_be_unset());
    }
}
