//! Shapes, their `const` checks, and the schemas that they give.
//!
//! This crate is a part of crdsmith, which pins it exactly. Any release may change it.
#![allow(missing_docs)]

pub mod asserts;
pub mod build;
mod known;
pub mod openapi;
pub mod pointer;
pub mod rbac;
pub mod registry;
pub mod shape;
pub mod trace;
pub mod value;
pub mod with;
