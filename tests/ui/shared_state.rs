//! State that two copies could both change.

use crdsmith::custom_resource;

#[custom_resource]
struct Spec {
    count: std::cell::RefCell<i32>,
    #[serde(skip)]
    seen: std::rc::Rc<std::cell::Cell<bool>>,
}

#[derive(crdsmith::DeepClone)]
struct Scratch {
    lock: std::sync::Mutex<i32>,
}

fn main() {}
