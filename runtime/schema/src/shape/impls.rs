//! The shapes of std's, serde_json's and k8s-openapi's types.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::net;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, RwLock, atomic};

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::foreign::describe;
use super::{HasShape, Ref, Shape, Unsupported};

/// Implements `HasShape` for each row of `[generics] type => shape;`.
macro_rules! shapes {
    ($([$($generics:tt)*] $ty:ty => $shape:expr;)*) => {
        $(impl<$($generics)*> HasShape for $ty {
            const SHAPE: Ref = Ref::to_builtin(&$shape);
        })*
    };
}

shapes! {
    [] bool => Shape::Bool;
    [] f32 => Shape::Float { double: false };
    [] f64 => Shape::Float { double: true };
    [] char => Shape::Char;
    [] str => Shape::Str;
    [] String => Shape::Str;
    [] Value => Shape::Any;
    [] serde_json::Map<String, Value> => Shape::Map { key: String::SHAPE, value: Value::SHAPE };
    [] k8s_openapi::ByteString => Shape::Foreign(describe_bytes, "ByteString");

    [T: HasShape] Option<T> => Shape::Option(T::SHAPE);
    [T: HasShape] [T] => Shape::List { item: T::SHAPE, unique: false, len: None };
    [T: HasShape] Vec<T> => Shape::List { item: T::SHAPE, unique: false, len: None };
    [T: HasShape] VecDeque<T> => Shape::List { item: T::SHAPE, unique: false, len: None };
    [T: HasShape] LinkedList<T> => Shape::List { item: T::SHAPE, unique: false, len: None };
    [T: HasShape, const N: usize] [T; N] =>
        Shape::List { item: T::SHAPE, unique: false, len: Some(N) };
    [T: HasShape] BTreeSet<T> => Shape::List { item: T::SHAPE, unique: true, len: None };
    [T: HasShape, S] HashSet<T, S> => Shape::List { item: T::SHAPE, unique: true, len: None };
    [K: HasShape, V: HasShape] BTreeMap<K, V> => Shape::Map { key: K::SHAPE, value: V::SHAPE };
    [K: HasShape, V: HasShape, S] HashMap<K, V, S> => Shape::Map { key: K::SHAPE, value: V::SHAPE };

    // These have a `JsonSchema`, so without a shape they would pass as foreign types.
    [] () => Shape::Unsupported(Unsupported::NoSchema("()"));
    [] i128 => Shape::Unsupported(Unsupported::NoSchema("i128"));
    [] u128 => Shape::Unsupported(Unsupported::NoSchema("u128"));
    [A] (A,) => Shape::Unsupported(Unsupported::Tuple);
    [A, B] (A, B) => Shape::Unsupported(Unsupported::Tuple);
    [A, B, C] (A, B, C) => Shape::Unsupported(Unsupported::Tuple);
    [A, B, C, D] (A, B, C, D) => Shape::Unsupported(Unsupported::Tuple);
    [A, B, C, D, E] (A, B, C, D, E) => Shape::Unsupported(Unsupported::Tuple);
    [A, B, C, D, E, F] (A, B, C, D, E, F) => Shape::Unsupported(Unsupported::Tuple);
    [T: ?Sized] Mutex<T> => Shape::Unsupported(Unsupported::SharedState("Mutex"));
    [T: ?Sized] RwLock<T> => Shape::Unsupported(Unsupported::SharedState("RwLock"));
    [T: ?Sized] Cell<T> => Shape::Unsupported(Unsupported::SharedState("Cell"));
    [T: ?Sized] RefCell<T> => Shape::Unsupported(Unsupported::SharedState("RefCell"));
    [T] OnceCell<T> => Shape::Unsupported(Unsupported::SharedState("OnceCell"));
    [T] OnceLock<T> => Shape::Unsupported(Unsupported::SharedState("OnceLock"));
}

fn describe_bytes(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "format": "byte"})
}

/// The builder restates these formats as what the server can check.
macro_rules! addresses {
    ($($ty:ident $format:literal)*) => {
        shapes!($([] net::$ty => Shape::Foreign(
            |_| json_schema!({"type": "string", "format": $format}),
            "",
        );)*);
    };
}
addresses!(IpAddr "ip" Ipv4Addr "ipv4" Ipv6Addr "ipv6");
addresses!(SocketAddr "socket" SocketAddrV4 "socket-v4" SocketAddrV6 "socket-v6");

macro_rules! integers {
    ($($ty:ident)*) => {
        shapes!($([] $ty => Shape::Int {
            name: stringify!($ty),
            min: $ty::MIN as i128,
            max: $ty::MAX as i128,
        };)*);
    };
}
integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

macro_rules! atomics {
    ($($ty:ident)*) => {
        shapes!($(
            [] atomic::$ty => Shape::Unsupported(Unsupported::SharedState(stringify!($ty)));
        )*);
    };
}
atomics!(AtomicBool AtomicI8 AtomicI16 AtomicI32 AtomicIsize);
atomics!(AtomicU8 AtomicU16 AtomicU32 AtomicUsize);
#[cfg(target_has_atomic = "64")]
atomics!(AtomicI64 AtomicU64);

/// A smart pointer is not on the wire, so it has the shape of what it points to.
macro_rules! pointers {
    ($($ty:ident)*) => {
        $(impl<T: HasShape + ?Sized> HasShape for $ty<T> {
            const SHAPE: Ref = T::SHAPE;
        })*
    };
}
pointers!(Box Arc Rc);

macro_rules! foreign {
    ($group:ident: $($ty:path),* $(,)?) => {
        shapes!($([] $ty => Shape::Foreign(describe::<$ty>, stringify!($ty));)*);
    };
}
crate::k8s_types!(foreign);
