//! The checker's rules for list and map literals, and for the loops over lists and maps.

use super::checker::Checker;
use super::hint::mismatch;
use crate::syntax::ast::{ACCUMULATOR, Element, Id, Loop};
use crate::types::Type;

impl<'a> Checker<'a> {
    pub(super) fn list(&mut self, items: &[Element]) -> Type {
        let mut common = None;
        for item in items {
            let found = self.element(*item);
            common = Some(self.join(common, found));
        }
        Type::list(self.or_fresh(common))
    }

    pub(super) fn map(&mut self, entries: &[(Id, Element)]) -> Type {
        let mut keys = None;
        let mut values = None;
        for (key, value) in entries {
            let key = self.check(*key);
            keys = Some(self.join(keys, key));
            let value = self.element(*value);
            values = Some(self.join(values, value));
        }
        Type::map(self.or_fresh(keys), self.or_fresh(values))
    }

    /// The type of what `element` puts in its list or map.
    fn element(&mut self, element: Element) -> Type {
        let found = self.check(element.value);
        if !element.optional {
            return found;
        }
        match found {
            Type::Optional(value) => value[0].clone(),
            Type::Broken => Type::Broken,
            Type::Dyn if self.lenient => Type::Dyn,
            _ => {
                let noun = found.noun();
                let message = format!("`?` must be followed by an optional, but this is {noun}");
                self.fail(mismatch(
                    &self.ast[element.value].range,
                    message,
                    "drop the `?`",
                ))
            }
        }
    }

    /// Widens `so_far` to take in `next`. That a literal mixes types is an error only later:
    /// `format` allows it.
    fn join(&mut self, so_far: Option<Type>, next: Type) -> Type {
        match so_far {
            None => next,
            Some(so_far) if self.fits(&so_far, &next) => self.unifier.most_general(&so_far, &next),
            Some(_) => Type::Dyn,
        }
    }

    /// The elements of an empty literal have a type that is still to be inferred.
    fn or_fresh(&mut self, found: Option<Type>) -> Type {
        found.unwrap_or_else(|| Type::Var(self.unifier.fresh_pair()))
    }

    pub(super) fn fold(&mut self, id: Id, fold: &'a Loop) -> Type {
        let over = self.check_resolved(fold.over);
        let accumulator = self.check(fold.init);
        let outer = self.variables.len();
        self.variables.push((ACCUMULATOR, accumulator.clone()));
        self.declare_variables(id, fold, &over);
        self.check(fold.condition);
        let step = self.check(fold.step);
        let fits = step != Type::Broken && self.fits(&accumulator, &step);

        // The result sees only the accumulator.
        self.variables.truncate(outer + 1);
        let result = self.check_resolved(fold.result);
        self.variables.truncate(outer);
        if fits || !self.errors.is_empty() {
            return result;
        }
        let message = format!("the results of `{}` have no common type", fold.name);
        self.fail(mismatch(&self.ast[id].token, message, ""))
    }

    fn declare_variables(&mut self, id: Id, fold: &'a Loop, over: &Type) {
        let (key, value) = self.entry_types(id, fold, over);
        if let Some(second) = &fold.second {
            self.variables.push((&fold.first, key));
            self.variables.push((second, value));
        } else if matches!(over, Type::List(_)) {
            self.variables.push((&fold.first, value));
        } else {
            self.variables.push((&fold.first, key));
        }
    }

    /// The types of the keys and the values of `over`. A list's keys are its indices.
    fn entry_types(&mut self, id: Id, fold: &Loop, over: &Type) -> (Type, Type) {
        match over {
            Type::List(item) => (Type::Int, item[0].clone()),
            Type::Map(entry) => (entry[0].clone(), entry[1].clone()),
            Type::Dyn | Type::Var(_) => {
                self.fits(&Type::Dyn, over);
                (Type::Dyn, Type::Dyn)
            }
            Type::Broken => (Type::Broken, Type::Broken),
            _ => {
                let noun = over.noun();
                let message = format!(
                    "`{}` needs a list or a map, but is called on {noun}",
                    fold.name
                );
                let help = match over {
                    Type::Optional(_) => "take its value first, with `.orValue([])`",
                    _ => "",
                };
                self.fail(mismatch(&self.ast[id].token, message, help));
                (Type::Broken, Type::Broken)
            }
        }
    }
}
