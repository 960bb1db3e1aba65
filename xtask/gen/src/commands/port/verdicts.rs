//! Whether each type that is reached gets ported.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::{Data, Item};

use super::declared::{Declared, KUBE_DERIVE, SCHEMA_DERIVES};
use super::entries::{ends_in, mentions};
use super::imports::Spelling;
use super::plan::{Obstacle, Plan, Portable};
use super::reach::Reach;
use super::sorts::Written;
use super::tree::{Tree, TypeId};
use super::{form, item};

/// What becomes of a type.
pub enum Verdict {
    Ported(Plan),
    Foreign(Obstacle),
    /// It is ours already, or has no schema.
    Untouched,
}

/// `specs` are the types whose kinds are ported.
pub fn of_all(tree: &Tree, reach: &Reach, specs: &BTreeSet<TypeId>) -> BTreeMap<TypeId, Verdict> {
    let of_one = |id| of_one(tree, reach, id, specs.contains(&id)).unwrap_or_else(Verdict::Foreign);
    let mut verdicts = BTreeMap::from_iter(reach.types().map(|id| (id, of_one(id))));

    let is_foreign = |id: &TypeId| matches!(verdicts[id], Verdict::Foreign(_));
    let mut holders = Vec::from_iter(reach.types().filter(is_foreign));
    while let Some(holder) = holders.pop() {
        for held in reach.held_by(holder) {
            let declared = &tree.types[held];
            if matches!(verdicts[&held], Verdict::Ported(_)) && would_look_otherwise(tree, declared)
            {
                let why = format!("`{}` holds it, and is foreign", tree.types[holder].name());
                verdicts.insert(
                    held,
                    Verdict::Foreign(Obstacle::new(&declared.input.ident, why)),
                );
                holders.push(held);
            }
        }
    }
    verdicts
}

fn of_one(tree: &Tree, reach: &Reach, id: TypeId, is_spec: bool) -> Portable<Verdict> {
    let declared = &tree.types[id];
    let name = &declared.input.ident;
    if declared.is_ours() {
        return Ok(Verdict::Untouched);
    }
    form::check_conditions(&declared.input.attrs, &SCHEMA_DERIVES)?;
    if declared.derives(KUBE_DERIVE) && !is_spec {
        return Err(Obstacle::new(name, "its own kind stays on kube-derive"));
    }
    if !has_schema(tree, declared) {
        return Ok(Verdict::Untouched);
    }
    if !declared.derives_its_schema() {
        return Err(Obstacle::new(
            name,
            "its schema is written by hand, or by another derive",
        ));
    }
    reach.check_place(tree, id)?;
    if would_look_otherwise(tree, declared) && is_asked_for_its_schema(tree, declared) {
        return Err(Obstacle::new(
            name,
            "a function of yours asks schemars for its schema",
        ));
    }
    let spelling = Spelling::of(&tree.modules[declared.module], declared);
    item::port(tree, declared, spelling).map(Verdict::Ported)
}

/// Whether a type has `JsonSchema` in any way.
pub fn has_schema(tree: &Tree, declared: &Declared) -> bool {
    let is_derived = declared.derives_its_schema() || declared.derives("JsonSchema_repr");
    is_derived || declared.is_ours() || has_schema_by_hand(tree, declared)
}

fn has_schema_by_hand(tree: &Tree, declared: &Declared) -> bool {
    tree.items().any(|item| match item {
        Item::Impl(block) => {
            let is_the_trait = block
                .trait_
                .as_ref()
                .is_some_and(|it| ends_in(&it.0, "JsonSchema"));
            is_the_trait && mentions(block.self_ty.to_token_stream(), &[&declared.name()])
        }
        _ => false,
    })
}

/// Our `JsonSchema` gives a schema that is structural already. For an enum that schemars makes a
/// union of, or a newtype that may hold one, what goes on from that would come out otherwise.
fn would_look_otherwise(tree: &Tree, declared: &Declared) -> bool {
    if let Data::Enum(_) = declared.input.data {
        let is_documented =
            |variant: &syn::Variant| variant.attrs.iter().any(|it| it.path().is_ident("doc"));
        return !form::is_a_list_of_names(declared) || declared.variants().any(is_documented);
    }
    let content = declared
        .content()
        .map(|field| Written::of_field(tree, declared, field));
    content.is_some_and(|content| content.declaration().is_some())
}

fn is_asked_for_its_schema(tree: &Tree, declared: &Declared) -> bool {
    let asks = |tokens: &dyn ToTokens| {
        let tokens = tokens.to_token_stream();
        mentions(tokens.clone(), &["SchemaGenerator"]) && mentions(tokens, &[&declared.name()])
    };
    tree.items().any(|item| match item {
        Item::Fn(function) => asks(function),
        Item::Impl(block) => block.items.iter().any(|member| asks(member)),
        _ => false,
    })
}
