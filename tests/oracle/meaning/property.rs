//! The properties that the oracle judges, and the warnings that excuse a case from them.

/// Each is named for the way in which it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    CrdRefused,
    CrdVaries,
    ValueRefused,
    StoredButUndecodable,
    DecodedAsAnother,
    FieldDropped,
    FieldNotWritten,
    WrittenValueRefused,
    WritingChangesMeaning,
    WrittenOtherwiseByPath,
    CloneNotDeep,
    FlawStored,
    OneOfMisjudged,
    WriteBackRefused,
    ChangeRefused,
    ChangeTaken,
    ShowsAsAnother,
    LostOnTheTrip,
}

impl Fault {
    /// Whether a warning of this name tells the user of this fault. A warning that is not listed
    /// excuses nothing.
    pub fn is_excused_by(self, warning: &str) -> bool {
        let excused: &[Self] = match warning {
            "serde_default" => &[Self::FieldNotWritten],
            "default_mismatch" => &[Self::DecodedAsAnother],
            "inexact_rule" => &[
                Self::WriteBackRefused,
                Self::ChangeRefused,
                Self::ChangeTaken,
                Self::OneOfMisjudged,
            ],
            "ambiguous_variant" | "flatten_mismatch" => &[
                Self::DecodedAsAnother,
                Self::FieldDropped,
                Self::StoredButUndecodable,
                Self::WritingChangesMeaning,
                Self::ShowsAsAnother,
                Self::LostOnTheTrip,
            ],
            "lossy_conversion" => &[Self::ShowsAsAnother, Self::LostOnTheTrip],
            _ => &[],
        };
        excused.contains(&self)
    }
}

/// A value on which a property fails.
pub struct Disagreement {
    pub case: usize,
    pub fault: Fault,
    /// The values and the answers, a line each.
    pub evidence: String,
}
