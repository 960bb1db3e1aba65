//! `DeepClone`: the trait, its derive, and its impls outside k8s-openapi's API types.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;
use std::{ffi, net, num, path, time};

use crdsmith as renamed;
use crdsmith::DeepClone;

use super::is;

macro_rules! deep {
    ($($ty:ty),* $(,)?) => {
        $(has::<$ty>();)*
    };
}

fn has<T: DeepClone>() {
    is::<fn(&T) -> T>(T::deep_clone);
    is::<fn(&T, &mut T)>(T::deep_clone_into);
}

fn plain() {
    deep! { (), bool, char, f32, f64 }
    deep! { i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize }
    deep! { String, Box<str>, Arc<str>, Rc<str>, &'static str, Cow<'static, str> }
    deep! { path::PathBuf, ffi::OsString, time::Duration, time::Instant, time::SystemTime }
    deep! { net::IpAddr, net::Ipv4Addr, net::Ipv6Addr }
    deep! { net::SocketAddr, net::SocketAddrV4, net::SocketAddrV6 }
    deep! { num::NonZeroU8, num::NonZeroU16, num::NonZeroU32, num::NonZeroU64, num::NonZeroUsize }
    deep! { num::NonZeroI8, num::NonZeroI16, num::NonZeroI32, num::NonZeroI64, num::NonZeroIsize }
    deep! { serde_json::Value, serde_json::Number, serde_json::Map<String, serde_json::Value> }
    deep! { k8s_openapi::ByteString, k8s_openapi::jiff::Timestamp }
}

fn containers<T: DeepClone, Unsized: ?Sized, const N: usize>() {
    deep! { Option<T>, Box<T>, Arc<T>, Rc<T>, PhantomData<Unsized> }
    deep! { Box<[T]>, Arc<[T]>, Rc<[T]>, [T; N], Vec<T>, VecDeque<T>, LinkedList<T> }
}

fn tuples<A: DeepClone, B: DeepClone, C: DeepClone, D: DeepClone>() {
    deep! { (A,), (A, B), (A, B, C), (A, B, C, D) }
}

fn sorted<K: DeepClone + Clone + Ord, V: DeepClone + Clone>() {
    deep! { BTreeSet<K>, BTreeMap<K, V> }
}

fn hashed<K: DeepClone + Eq + Hash, V: DeepClone, S: BuildHasher + Clone>() {
    deep! { HashSet<K, S>, HashMap<K, V, S> }
}

struct Least;

impl DeepClone for Least {
    fn deep_clone(&self) -> Self {
        Self
    }
}

struct Most;

impl DeepClone for Most {
    fn deep_clone(&self) -> Self {
        Self
    }

    fn deep_clone_into(&self, _: &mut Self) {}
}

#[derive(DeepClone)]
struct Named<T> {
    field: T,
}

#[derive(DeepClone)]
#[cr(crate = renamed)]
struct Tuple(Least, Most);

#[derive(DeepClone)]
enum Variants {
    Unit,
    Tuple(Least),
    Named { field: Most },
}

fn derived<T: DeepClone + Clone>() {
    deep! { Named<T>, Tuple, Variants }
}
