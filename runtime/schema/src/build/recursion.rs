//! Stops the walk over shapes when it comes back to an item that it is inside.
//!
//! The `const` check finds most cycles. This finds those that pass through a generic or a foreign
//! type, or are too long for it.

use std::cell::RefCell;

use crdsmith_rules::Problem;

use crate::asserts::cycle::how_to_cut;
use crate::shape::Item;
use crate::trace::Fault;

/// Deeper than this, a type is taken to contain itself. Only this ends a cycle of generic types,
/// whose instantiations can't be told apart.
const MAX_DEPTH: usize = 128;

thread_local! {
    /// The items being built, the outermost first. It outlives one builder because a cycle may pass
    /// through a foreign type's `JsonSchema`.
    static OPEN: RefCell<Vec<&'static Item>> = const { RefCell::new(Vec::new()) };
}

/// Marks an item as being built, until it is dropped.
pub struct OpenItem(());

impl OpenItem {
    /// Fails if the item is being built already.
    pub fn open(item: &'static Item) -> Result<Self, Fault> {
        OPEN.with_borrow_mut(|open| {
            // One instantiation of a generic type may well hold another.
            if !item.generic
                && let Some(start) = open.iter().position(|outer| outer.is(item))
            {
                return Err(recursive(&open[start..], item));
            }
            if open.len() >= MAX_DEPTH {
                return Err(recursive(open, item));
            }
            open.push(item);
            Ok(Self(()))
        })
    }
}

/// Whether no item is being built, here or around the foreign type that asks.
pub fn is_at_the_top() -> bool {
    OPEN.with_borrow(Vec::is_empty)
}

impl Drop for OpenItem {
    fn drop(&mut self) {
        OPEN.with_borrow_mut(Vec::pop);
    }
}

fn recursive(way: &[&Item], last: &Item) -> Fault {
    let items = way.iter().copied().chain([last]);
    let names: Vec<String> = items.map(|item| format!("`{}`", item.name)).collect();
    let message = format!("a CRD's schema can't be recursive: {}", names.join(" -> "));
    Fault::unplaced(Problem::RecursiveType, message, how_to_cut(None))
}
