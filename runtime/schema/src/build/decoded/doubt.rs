//! Why a test is not exact, and what the user can do about it.

use crdsmith_rules::Problem;

use crate::trace::Fault;

/// A part of a value that the server's CEL can't judge as Rust does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    FreeForm,
    Float32,
    Bytes,
    Socket,
    /// It is an IP address, and the oldest supported server can't parse one.
    NoIpLibrary,
    /// A field that has no name in CEL, or no type, in a struct that is compared field by field.
    Unreachable,
    /// What an absent field stands for can't be seen, or is not always the same.
    UnseenDefault,
    /// It is inside a default that the server fills in even where its variant is not there.
    InStrayDefault,
    /// It is in a variant of the `Default` that an absent field stands for.
    InImpliedVariant,
    /// It is a flattened `Option` that may show by nothing but a null.
    LoneNull,
    /// The exact test is over the server's budget, or is too long for it.
    Costly,
}

impl Doubt {
    /// The warning for what a message calls `marker`. `path` leads from its value to the doubtful part.
    pub fn warning(self, marker: &str, path: &str) -> Fault {
        let (why, help) = match self {
            Self::FreeForm => (
                "the server takes free-form objects with other keys for equal if they have as many",
                "hold it as a `serde_json::Value` in a struct of its own, and put the marker on that \
                 struct, which the server compares whole; or hold it as a `String`",
            ),
            Self::Float32 => (
                "Rust rounds an `f32` to some seven digits, and to write that back is a change",
                "use `f64`",
            ),
            Self::Bytes => (
                "the server's rules fail on base64 that has a `+` or a `/`, even if it is unchanged",
                "add `format = \"\"` to that field, so that it is compared as text",
            ),
            Self::Socket => (
                "Rust spells an IPv6 address anew, and to write that back is a change",
                "use `SocketAddrV4`, or an `IpAddr` beside a port",
            ),
            Self::NoIpLibrary => (
                "Rust spells an IPv6 address anew, and Kubernetes 1.30 can only compare it as text",
                "use `Ipv4Addr` or `String`, or pass `--kubernetes 1.31`",
            ),
            Self::Unreachable => (
                "its fields must be compared one by one, and CEL can't name one of them",
                "give that field a type and a plain name, or wrap it in a struct of its own",
            ),
            Self::UnseenDefault => (
                "what an absent field stands for can't be known here",
                "make that field an `Option`, or give it `default = ..`",
            ),
            Self::InStrayDefault => (
                "the server fills in the default around it even where its variant or its flattened \
                 `Option` is not there, so to enter or leave that counts as a change",
                "put the marker on the field that has the default, or remove that default",
            ),
            Self::InImpliedVariant => (
                "an absent field around it stands for this variant, so to add or remove that field \
                 changes it unseen",
                "make that field required, or give it a `default`",
            ),
            Self::LoneNull => (
                "a rule takes a null for an absent field, and so this flattened `Option` for `None`",
                "give it a field of its own",
            ),
            Self::Costly => (
                "a rule that did would cost the server too much",
                "bound the lists and maps in it and around it with `max_items` and \
                 `max_properties`, or mark its fields one by one",
            ),
        };
        let part = match path {
            "" => "this value".to_owned(),
            _ => format!("`{}`", path.trim_start_matches('.')),
        };
        let message = format!("{marker} can't judge {part} as Rust does: {why}");
        Fault::unplaced(Problem::InexactRule, message, help)
    }
}
