//! The oldest server that the rules which we write must suit.

use std::cell::Cell;

use crdsmith_rules::Kubernetes;

thread_local! {
    /// It outlives one builder, since a foreign type's `JsonSchema` may hold a type of ours.
    static OLDEST: Cell<Kubernetes> = const { Cell::new(Kubernetes::DEFAULT) };
}

/// Runs `build`, in which each schema is made for this release and the later ones.
pub fn for_kubernetes<T>(kubernetes: Kubernetes, build: impl FnOnce() -> T) -> T {
    let outer = OLDEST.replace(kubernetes);
    let built = build();
    OLDEST.set(outer);
    built
}

/// The release that is being built for.
pub fn oldest() -> Kubernetes {
    OLDEST.get()
}
