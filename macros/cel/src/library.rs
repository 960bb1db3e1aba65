//! The functions and types that the newest server allows in a new rule.
//!
//! `check::releases` knows which of them an older one lacks.

use self::Sig::{
    A, B, Bool, Bytes, Double, Duration, Dyn, Int, List, Map, Named, Optional, Str, Timestamp, Uint,
};
use crate::types::{self, CIDR, FORMAT, IP, QUANTITY, SEMVER, Type, URL};

/// A type in a signature. `A` and `B` stand for any type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sig {
    A,
    B,
    Dyn,
    Bool,
    Int,
    Uint,
    Double,
    Str,
    Bytes,
    Timestamp,
    Duration,
    Named(&'static str),
    List(&'static Sig),
    Map(&'static Sig, &'static Sig),
    Optional(&'static Sig),
    TypeOf(&'static Sig),
}

impl Sig {
    /// The type, with the variables `first` and the next for `A` and `B`.
    pub(crate) fn instantiate(self, first: usize) -> Type {
        match self {
            A => Type::Var(first),
            B => Type::Var(first + 1),
            Dyn => Type::Dyn,
            Bool => Type::Bool,
            Int => Type::Int,
            Uint => Type::Uint,
            Double => Type::Double,
            Str => Type::String,
            Bytes => Type::Bytes,
            Timestamp => Type::Timestamp,
            Duration => Type::Duration,
            Named(name) => Type::Named(name),
            List(item) => Type::list(item.instantiate(first)),
            Map(key, value) => Type::map(key.instantiate(first), value.instantiate(first)),
            Optional(value) => Type::optional(value.instantiate(first)),
            Self::TypeOf(of) => Type::meta(of.instantiate(first)),
        }
    }
}

/// One signature of a function.
#[derive(Debug)]
pub(crate) struct Overload {
    /// Whether it is written as a method of its first parameter.
    pub(crate) is_method: bool,
    /// The parameters, with a method's receiver first.
    pub(crate) params: &'static [Sig],
    pub(crate) result: Sig,
}

/// The signatures of a function or an operator.
#[derive(Debug)]
pub(crate) struct Function {
    /// The names of all the functions that have just these signatures.
    names: &'static [&'static str],
    pub(crate) overloads: &'static [Overload],
}

/// `fn(..)` is a global function, and `on(..)` a method of its first parameter.
macro_rules! functions {
    ($($($name:literal)|+ => $($style:ident($($param:expr),*) -> $result:expr),+;)+) => {
        &[$(Function {
            names: &[$($name),+],
            overloads: &[$(Overload {
                is_method: functions!($style),
                params: &[$($param),*],
                result: $result,
            }),+],
        }),+]
    };
    (fn) => { false };
    (on) => { true };
}

const LIST: Sig = List(&A);
const MAP: Sig = Map(&A, &B);
const MAYBE: Sig = Optional(&A);
const STRINGS: Sig = List(&Str);
const AUTHORIZER: Sig = Named(types::AUTHORIZER);
const PATH_CHECK: Sig = Named("kubernetes.authorization.PathCheck");
const GROUP_CHECK: Sig = Named("kubernetes.authorization.GroupCheck");
const RESOURCE_CHECK: Sig = Named(types::RESOURCE_CHECK);
const DECISION: Sig = Named("kubernetes.authorization.Decision");

/// The order of a function's signatures is the server's: the first that fits may fix the item type
/// of a `[]`.
static FUNCTIONS: &[Function] = functions! {
    "==" | "!=" => fn(A, A) -> Bool;
    "!" | "@notFalse" => fn(Bool) -> Bool;
    "?:" => fn(Bool, A, A) -> A;
    "<" | "<=" | ">" | ">=" =>
        fn(Bool, Bool) -> Bool, fn(Int, Int) -> Bool, fn(Int, Double) -> Bool,
        fn(Int, Uint) -> Bool, fn(Uint, Uint) -> Bool, fn(Uint, Double) -> Bool,
        fn(Uint, Int) -> Bool, fn(Double, Double) -> Bool, fn(Double, Int) -> Bool,
        fn(Double, Uint) -> Bool, fn(Str, Str) -> Bool, fn(Bytes, Bytes) -> Bool,
        fn(Timestamp, Timestamp) -> Bool, fn(Duration, Duration) -> Bool;
    "+" =>
        fn(Bytes, Bytes) -> Bytes, fn(Double, Double) -> Double, fn(Duration, Duration) -> Duration,
        fn(Duration, Timestamp) -> Timestamp, fn(Timestamp, Duration) -> Timestamp,
        fn(Int, Int) -> Int, fn(LIST, LIST) -> LIST, fn(Str, Str) -> Str, fn(Uint, Uint) -> Uint;
    "-" =>
        fn(Double) -> Double, fn(Int) -> Int, fn(Double, Double) -> Double,
        fn(Duration, Duration) -> Duration, fn(Int, Int) -> Int,
        fn(Timestamp, Duration) -> Timestamp, fn(Timestamp, Timestamp) -> Duration,
        fn(Uint, Uint) -> Uint;
    "*" | "/" => fn(Double, Double) -> Double, fn(Int, Int) -> Int, fn(Uint, Uint) -> Uint;
    "%" => fn(Int, Int) -> Int, fn(Uint, Uint) -> Uint;
    "[]" =>
        fn(LIST, Int) -> A, fn(MAP, A) -> B, fn(Optional(&LIST), Int) -> MAYBE,
        fn(Optional(&MAP), A) -> Optional(&B);
    "[?]" =>
        fn(LIST, Int) -> MAYBE, fn(Optional(&LIST), Int) -> MAYBE, fn(MAP, A) -> Optional(&B),
        fn(Optional(&MAP), A) -> Optional(&B);
    "in" => fn(A, LIST) -> Bool, fn(A, MAP) -> Bool;
    "@insert" => fn(MAP, A, B) -> MAP, fn(MAP, MAP) -> MAP;
    "size" =>
        fn(Bytes) -> Int, on(Bytes) -> Int, fn(LIST) -> Int, on(LIST) -> Int, fn(MAP) -> Int,
        on(MAP) -> Int, fn(Str) -> Int, on(Str) -> Int;

    "type" => fn(A) -> Sig::TypeOf(&A);
    "dyn" => fn(A) -> Dyn;
    "bool" => fn(Bool) -> Bool, fn(Str) -> Bool;
    "bytes" => fn(Bytes) -> Bytes, fn(Str) -> Bytes;
    "double" => fn(Double) -> Double, fn(Int) -> Double, fn(Str) -> Double, fn(Uint) -> Double;
    "duration" => fn(Duration) -> Duration, fn(Int) -> Duration, fn(Str) -> Duration;
    "int" =>
        fn(Int) -> Int, fn(Double) -> Int, fn(Duration) -> Int, fn(Str) -> Int,
        fn(Timestamp) -> Int, fn(Uint) -> Int;
    "string" =>
        fn(Str) -> Str, fn(Bool) -> Str, fn(Bytes) -> Str, fn(Double) -> Str, fn(Duration) -> Str,
        fn(Int) -> Str, fn(Timestamp) -> Str, fn(Uint) -> Str, fn(Named(IP)) -> Str,
        fn(Named(CIDR)) -> Str;
    "timestamp" => fn(Timestamp) -> Timestamp, fn(Int) -> Timestamp, fn(Str) -> Timestamp;
    "uint" => fn(Uint) -> Uint, fn(Double) -> Uint, fn(Int) -> Uint, fn(Str) -> Uint;

    "getFullYear" | "getMonth" | "getDayOfYear" | "getDayOfMonth" | "getDate" | "getDayOfWeek" =>
        on(Timestamp) -> Int, on(Timestamp, Str) -> Int;
    "getHours" | "getMinutes" | "getSeconds" | "getMilliseconds" =>
        on(Timestamp) -> Int, on(Timestamp, Str) -> Int, on(Duration) -> Int;

    "contains" | "startsWith" | "endsWith" => on(Str, Str) -> Bool;
    "matches" => fn(Str, Str) -> Bool, on(Str, Str) -> Bool;
    "find" => on(Str, Str) -> Str;
    "findAll" | "split" => on(Str, Str) -> STRINGS, on(Str, Str, Int) -> STRINGS;
    "charAt" => on(Str, Int) -> Str;
    "indexOf" | "lastIndexOf" => on(LIST, A) -> Int, on(Str, Str) -> Int, on(Str, Str, Int) -> Int;
    "lowerAscii" | "upperAscii" | "trim" => on(Str) -> Str;
    "replace" => on(Str, Str, Str) -> Str, on(Str, Str, Str, Int) -> Str;
    "substring" => on(Str, Int) -> Str, on(Str, Int, Int) -> Str;
    "format" => on(Str, List(&Dyn)) -> Str;
    "strings.quote" => fn(Str) -> Str;
    "join" => on(STRINGS) -> Str, on(STRINGS, Str) -> Str;

    "isSorted" =>
        on(List(&Int)) -> Bool, on(List(&Uint)) -> Bool, on(List(&Double)) -> Bool,
        on(List(&Bool)) -> Bool, on(List(&Duration)) -> Bool, on(List(&Timestamp)) -> Bool,
        on(STRINGS) -> Bool, on(List(&Bytes)) -> Bool;
    "sum" =>
        on(List(&Int)) -> Int, on(List(&Uint)) -> Uint, on(List(&Double)) -> Double,
        on(List(&Duration)) -> Duration;
    "min" | "max" =>
        on(List(&Int)) -> Int, on(List(&Uint)) -> Uint, on(List(&Double)) -> Double,
        on(List(&Bool)) -> Bool, on(List(&Duration)) -> Duration, on(List(&Timestamp)) -> Timestamp,
        on(STRINGS) -> Str, on(List(&Bytes)) -> Bytes;
    "sets.contains" | "sets.equivalent" | "sets.intersects" => fn(LIST, LIST) -> Bool;

    "slice" => on(LIST, Int, Int) -> LIST;
    "flatten" => on(List(&LIST)) -> LIST, on(List(&Dyn), Int) -> List(&Dyn);
    "reverse" | "distinct" => on(LIST) -> LIST;
    "lists.range" => fn(Int) -> List(&Int);
    "sort" =>
        on(List(&Int)) -> List(&Int), on(List(&Uint)) -> List(&Uint),
        on(List(&Double)) -> List(&Double), on(List(&Bool)) -> List(&Bool),
        on(List(&Duration)) -> List(&Duration), on(List(&Timestamp)) -> List(&Timestamp),
        on(STRINGS) -> STRINGS, on(List(&Bytes)) -> List(&Bytes);
    "@sortBy" =>
        on(LIST, List(&Int)) -> LIST, on(LIST, List(&Uint)) -> LIST, on(LIST, List(&Double)) -> LIST,
        on(LIST, List(&Bool)) -> LIST, on(LIST, List(&Duration)) -> LIST,
        on(LIST, List(&Timestamp)) -> LIST, on(LIST, STRINGS) -> LIST,
        on(LIST, List(&Bytes)) -> LIST;

    "optional.of" | "optional.ofNonZeroValue" => fn(A) -> MAYBE;
    "optional.none" => fn() -> MAYBE;
    "optional.unwrap" => fn(List(&MAYBE)) -> LIST;
    "unwrapOpt" => on(List(&MAYBE)) -> LIST;
    "value" => on(MAYBE) -> A;
    "hasValue" => on(MAYBE) -> Bool;
    "or" => on(MAYBE, MAYBE) -> MAYBE;
    "orValue" => on(MAYBE, A) -> A;
    "first" | "last" => on(LIST) -> MAYBE;

    "isURL" | "isQuantity" | "isIP" | "isCIDR" | "ip.isCanonical" => fn(Str) -> Bool;
    "url" => fn(Str) -> Named(URL);
    "getScheme" | "getHost" | "getHostname" | "getPort" | "getEscapedPath" => on(Named(URL)) -> Str;
    "getQuery" => on(Named(URL)) -> Map(&Str, &STRINGS);

    "quantity" => fn(Str) -> Named(QUANTITY);
    "sign" => fn(Named(QUANTITY)) -> Int;
    "isInteger" => on(Named(QUANTITY)) -> Bool;
    "asInteger" => on(Named(QUANTITY)) -> Int;
    "asApproximateFloat" => on(Named(QUANTITY)) -> Double;
    "add" | "sub" =>
        on(Named(QUANTITY), Named(QUANTITY)) -> Named(QUANTITY),
        on(Named(QUANTITY), Int) -> Named(QUANTITY);
    "isGreaterThan" | "isLessThan" =>
        on(Named(QUANTITY), Named(QUANTITY)) -> Bool, on(Named(SEMVER), Named(SEMVER)) -> Bool;
    "compareTo" =>
        on(Named(QUANTITY), Named(QUANTITY)) -> Int, on(Named(SEMVER), Named(SEMVER)) -> Int;
    "semver" => fn(Str) -> Named(SEMVER), fn(Str, Bool) -> Named(SEMVER);
    "isSemver" => fn(Str) -> Bool, fn(Str, Bool) -> Bool;
    "major" | "minor" | "patch" => on(Named(SEMVER)) -> Int;

    "ip" => fn(Str) -> Named(IP), on(Named(CIDR)) -> Named(IP);
    "family" => on(Named(IP)) -> Int;
    "isUnspecified" | "isLoopback" | "isLinkLocalMulticast" | "isLinkLocalUnicast"
        | "isGlobalUnicast" =>
        on(Named(IP)) -> Bool;
    "cidr" => fn(Str) -> Named(CIDR);
    "containsIP" => on(Named(CIDR), Str) -> Bool, on(Named(CIDR), Named(IP)) -> Bool;
    "containsCIDR" => on(Named(CIDR), Str) -> Bool, on(Named(CIDR), Named(CIDR)) -> Bool;
    "prefixLength" => on(Named(CIDR)) -> Int;
    "masked" => on(Named(CIDR)) -> Named(CIDR);

    "format.named" => fn(Str) -> Optional(&Named(FORMAT));
    "format.dns1123Label" | "format.dns1123Subdomain" | "format.dns1035Label"
        | "format.qualifiedName" | "format.dns1123LabelPrefix" | "format.dns1123SubdomainPrefix"
        | "format.dns1035LabelPrefix" | "format.labelValue" | "format.uri" | "format.uuid"
        | "format.byte" | "format.date" | "format.datetime" =>
        fn() -> Named(FORMAT);
    "validate" => on(Named(FORMAT), Str) -> Optional(&STRINGS);

    // A CRD's rules have no authorizer, but these still compile on a value of type `dyn`.
    "path" => on(AUTHORIZER, Str) -> PATH_CHECK;
    "group" => on(AUTHORIZER, Str) -> GROUP_CHECK;
    "serviceAccount" => on(AUTHORIZER, Str, Str) -> AUTHORIZER;
    "resource" => on(GROUP_CHECK, Str) -> RESOURCE_CHECK;
    "subresource" | "namespace" | "name" | "fieldSelector" | "labelSelector" =>
        on(RESOURCE_CHECK, Str) -> RESOURCE_CHECK;
    "check" => on(PATH_CHECK, Str) -> DECISION, on(RESOURCE_CHECK, Str) -> DECISION;
    "allowed" | "errored" => on(DECISION) -> Bool;
    "error" | "reason" => on(DECISION) -> Str;
};

/// The declaration of the function or operator `name`.
pub(crate) fn function(name: &str) -> Option<&'static Function> {
    FUNCTIONS
        .iter()
        .find(|function| function.names.contains(&name))
}

/// Whether there is a function or an operator `name`.
pub fn has_function(name: &str) -> bool {
    function(name).is_some()
}

/// Whether `name` is a function that an expression can spell, as opposed to an operator or a part
/// of a macro.
pub(crate) fn is_spelt(name: &str) -> bool {
    name != "in" && name.starts_with(|first: char| first.is_ascii_alphabetic())
}

/// The names of all functions.
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS
        .iter()
        .flat_map(|function| function.names)
        .copied()
        .filter(|name| is_spelt(name))
}

/// The type that `name` stands for, as in `type(self) == int`.
pub fn named_type(name: &str) -> Option<Type> {
    Some(match name {
        "bool" => Type::Bool,
        "bytes" => Type::Bytes,
        "double" => Type::Double,
        "int" => Type::Int,
        "uint" => Type::Uint,
        "string" => Type::String,
        "null_type" => Type::Null,
        "list" => Type::list(Type::Dyn),
        "map" => Type::map(Type::Dyn, Type::Dyn),
        "optional_type" => Type::optional(Type::Dyn),
        "type" => Type::meta(Type::Dyn),
        "google.protobuf.Duration" => Type::Duration,
        "google.protobuf.Timestamp" => Type::Timestamp,
        IP => Type::Named(IP),
        CIDR => Type::Named(CIDR),
        _ => return None,
    })
}
