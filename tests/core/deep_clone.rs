//! A copy shares nothing with its source.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crdsmith::{DeepClone, custom_resource};
use k8s_openapi::api::core::v1::{Container, PodSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::every_row::Rows;
use crate::foreign::Blank;
use crate::random::Random;

#[custom_resource]
enum Leaf {
    Text(Arc<String>),
    Pair {
        left: Box<i32>,
        right: Option<Arc<Vec<i32>>>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, DeepClone)]
struct Scratch(Arc<String>);

#[custom_resource]
struct Tree {
    meta: ObjectMeta,
    pod: Arc<PodSpec>,
    list: Vec<Option<Box<Leaf>>>,
    sorted: BTreeMap<String, Arc<Leaf>>,
    hashed: HashMap<String, Arc<Leaf>>,
    theirs: Option<Arc<Blank>>,
    #[serde(skip)]
    scratch: Scratch,
}

fn tree() -> Tree {
    let text = || Leaf::Text(Arc::new("text".into()));
    Tree {
        meta: ObjectMeta {
            labels: Some([("a".into(), "b".into())].into()),
            ..Default::default()
        },
        pod: Arc::new(PodSpec {
            containers: vec![Container::default()],
            ..Default::default()
        }),
        list: vec![
            Some(Box::new(Leaf::Pair {
                left: Box::new(1),
                right: Some(Arc::new(vec![2])),
            })),
            None,
        ],
        sorted: [("a".into(), Arc::new(text()))].into(),
        hashed: [("a".into(), Arc::new(text()))].into(),
        theirs: Some(Arc::default()),
        scratch: Scratch::default(),
    }
}

/// `Arc::get_mut` fails on anything that is still shared.
fn change_everything(copy: &mut Tree) {
    copy.meta.labels.as_mut().unwrap().clear();
    Arc::get_mut(&mut copy.pod).unwrap().containers[0]
        .name
        .push('x');
    let Leaf::Pair { left, right } = &mut **copy.list[0].as_mut().unwrap() else {
        panic!()
    };
    **left += 1;
    Arc::get_mut(right.as_mut().unwrap()).unwrap().push(3);
    for leaf in copy.sorted.values_mut().chain(copy.hashed.values_mut()) {
        let Leaf::Text(text) = Arc::get_mut(leaf).unwrap() else {
            panic!()
        };
        Arc::get_mut(text).unwrap().push('x');
    }
    Arc::get_mut(copy.theirs.as_mut().unwrap()).unwrap().note = Some("x".into());
    Arc::get_mut(&mut copy.scratch.0).unwrap().push('x');
}

#[test]
fn changing_a_copy_at_any_depth_leaves_the_source_alone() {
    let source = tree();
    let mut copy = source.deep_clone();
    assert_eq!(copy, source);
    change_everything(&mut copy);
    assert_eq!(source, tree());
}

#[test]
fn a_target_that_shared_with_the_source_no_longer_does() {
    let source = tree();
    let mut target = source.clone();
    source.deep_clone_into(&mut target);
    assert_eq!(target, source);
    change_everything(&mut target);
    assert_eq!(source, tree());
}

#[test]
fn a_used_target_keeps_its_allocations() {
    let source = tree();
    let mut target = tree();
    let places = |tree: &Tree| {
        (
            tree.list.as_ptr(),
            Arc::as_ptr(&tree.pod),
            tree.meta.labels.as_ref().unwrap()["a"].as_ptr(),
        )
    };
    let before = places(&target);
    source.deep_clone_into(&mut target);
    assert_eq!(places(&target), before);
}

#[test]
fn any_target_becomes_equal_to_the_source() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut target = Rows::random(&mut rng);
    for _ in 0..300 {
        let source = Rows::random(&mut rng);
        source.deep_clone_into(&mut target);
        assert_eq!((&target, &source.deep_clone()), (&source, &source));
    }
}

#[custom_resource]
struct Foreigners {
    hashed: HashMap<String, Vec<Option<Arc<Blank>>>>,
    nested: Arc<Vec<Arc<Blank>>>,
}

#[test]
fn a_foreign_type_is_copied_through_the_containers_around_it() {
    let blank = Arc::new(Blank { note: None });
    let source = Foreigners {
        hashed: [("a".to_owned(), vec![Some(blank.clone())])].into(),
        nested: Arc::new(vec![blank.clone()]),
    };
    let copy = source.deep_clone();
    assert_eq!(copy, source);
    assert_eq!(Arc::strong_count(&blank), 3);
    assert_eq!(Arc::strong_count(&source.nested), 1);
}
