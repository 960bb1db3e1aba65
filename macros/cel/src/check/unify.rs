//! Type inference: which types fit together, and what that says about type variables.
//!
//! A variable comes from an empty literal, or from a signature's `A` and `B`. It is bound to the
//! first type that it meets, and widened if it later meets one that says less, such as `dyn`.

use crate::library::Overload;
use crate::types::Type;

/// The most parts that a type may have. Each macro in a chain can double them.
const MAX_PARTS: usize = 512;

/// What is known of each type variable.
pub(super) struct Unifier {
    bound: Vec<Option<Type>>,
    /// The bindings that the current attempt replaced.
    undo: Vec<(usize, Option<Type>)>,
    /// Whether `dyn` stands for a type that we can't see. Nothing may then be inferred about its
    /// parts.
    lenient: bool,
}

/// What becomes of a variable that is not bound.
#[derive(Clone, Copy, PartialEq)]
enum Unbound {
    Stays,
    BecomesDyn,
}

impl Unifier {
    pub fn new(lenient: bool) -> Self {
        Self {
            bound: Vec::new(),
            undo: Vec::new(),
            lenient,
        }
    }

    /// Makes two new variables, and returns the first.
    pub fn fresh_pair(&mut self) -> usize {
        self.bound.push(None);
        self.bound.push(None);
        self.bound.len() - 2
    }

    /// Runs `attempt`, and keeps what it inferred only if it succeeds.
    pub fn attempt(&mut self, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        self.undo.clear();
        if attempt(self) {
            return true;
        }
        while let Some((var, before)) = self.undo.pop() {
            self.bound[var] = before;
        }
        false
    }

    /// The result of `overload`, if it takes `args`.
    pub fn apply(&mut self, overload: &Overload, args: &[Type]) -> Option<Type> {
        let vars = self.fresh_pair();
        let params = overload.params.iter().map(|param| param.instantiate(vars));
        let mut pairs = args.iter().zip(params);
        let fits = self.attempt(|unifier| pairs.all(|(arg, param)| unifier.fits(arg, &param)));
        fits.then(|| overload.result.instantiate(vars))
    }

    /// Makes the variables in `args` unknown, if one of them has a type that we can't see. The
    /// first signature that fits would fix them, and with the real type that may be another.
    pub fn doubt(&mut self, args: &[Type]) {
        let is_unseen = |arg| self.resolve(arg).as_ref().is_some_and(Type::mentions_dyn);
        if self.lenient && args.iter().any(has_variable) && args.iter().any(is_unseen) {
            self.attempt(|unifier| unifier.all_fit_dyn(args));
        }
    }

    fn all_fit_dyn(&mut self, types: &[Type]) -> bool {
        types.iter().all(|ty| self.fits(&Type::Dyn, ty))
    }

    /// Whether the two types fit together. Call it inside an [`attempt`](Self::attempt).
    pub fn fits(&mut self, left: &Type, right: &Type) -> bool {
        if let Type::Var(var) = right {
            let fits = self.bind(*var, left);
            if fits || self.bound[*var].is_some() {
                return fits;
            }
        }
        match (left, right) {
            (Type::Var(var), _) => self.bind(*var, right),
            (Type::Dyn, other) | (other, Type::Dyn) if self.lenient => {
                self.all_fit_dyn(other.params())
            }
            (Type::Dyn | Type::Broken, _)
            | (_, Type::Dyn | Type::Broken)
            | (Type::Meta(_), Type::Meta(_)) => true,
            (Type::Null, other) | (other, Type::Null) => may_be_null(other),
            _ => left.same_head(right) && param_pairs(left, right).all(|(a, b)| self.fits(a, b)),
        }
    }

    /// Whether `var` can be a `ty`. If so it is bound, but never to a type that contains it.
    fn bind(&mut self, var: usize, ty: &Type) -> bool {
        if *ty == Type::Var(var) {
            return true;
        }
        let before = self.bound[var].clone();
        let general = match &before {
            None => ty.clone(),
            Some(before) if before == ty => return true,
            Some(before) if self.fits(ty, before) => self.most_general(ty, before),
            Some(_) => return false,
        };
        if self.occurs(var, &general) {
            return before.is_some();
        }
        let replaced = self.bound[var].replace(general);
        self.undo.push((var, replaced));
        true
    }

    fn occurs(&self, var: usize, within: &Type) -> bool {
        let Type::Var(other) = *within else {
            return within.params().iter().any(|part| self.occurs(var, part));
        };
        let known = self.bound[other].as_ref();
        other == var || known.is_some_and(|known| self.occurs(var, known))
    }

    /// Of two types that fit together, the one that says less.
    pub fn most_general(&self, left: &Type, right: &Type) -> Type {
        if self.lenient
            && let Type::Map(left) = left
            && let Type::Map(right) = right
        {
            let key = self.most_general(&left[0], &right[0]);
            let value = self.most_general(&left[1], &right[1]);
            return Type::map(key, value);
        }
        if says_no_more(left, right) {
            left.clone()
        } else {
            right.clone()
        }
    }

    /// `ty` with its variables replaced by what is known of them, unless it has too many parts.
    pub fn resolve(&self, ty: &Type) -> Option<Type> {
        self.substitute_all(ty, Unbound::Stays)
    }

    /// Like [`resolve`](Self::resolve), but the unknown variables become `dyn`.
    pub fn finish(&self, ty: &Type) -> Option<Type> {
        self.substitute_all(ty, Unbound::BecomesDyn)
    }

    fn substitute_all(&self, ty: &Type, unbound: Unbound) -> Option<Type> {
        let mut budget = MAX_PARTS;
        let resolved = self.substitute(ty, unbound, &mut budget);
        (budget > 0).then_some(resolved)
    }

    fn substitute(&self, ty: &Type, unbound: Unbound, budget: &mut usize) -> Type {
        if *budget == 0 {
            return Type::Broken;
        }
        *budget -= 1;
        match ty {
            Type::Var(var) => match &self.bound[*var] {
                Some(known) => self.substitute(known, unbound, budget),
                None if unbound == Unbound::BecomesDyn => Type::Dyn,
                None => ty.clone(),
            },
            _ => ty.with_params(|part| self.substitute(part, unbound, budget)),
        }
    }
}

fn param_pairs<'t>(left: &'t Type, right: &'t Type) -> impl Iterator<Item = (&'t Type, &'t Type)> {
    left.params().iter().zip(right.params())
}

fn has_variable(ty: &Type) -> bool {
    matches!(ty, Type::Var(_)) || ty.params().iter().any(has_variable)
}

fn may_be_null(ty: &Type) -> bool {
    matches!(
        ty,
        Type::Null
            | Type::Object(_)
            | Type::Named(_)
            | Type::Optional(_)
            | Type::Timestamp
            | Type::Duration
    )
}

fn says_no_more(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Dyn | Type::Var(_), _) | (Type::Meta(_), Type::Meta(_)) => true,
        _ => left.same_head(right) && param_pairs(left, right).all(|(a, b)| says_no_more(a, b)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_widens_and_a_failed_attempt_leaves_no_trace() {
        let mut unifier = Unifier::new(false);
        let var = Type::Var(unifier.fresh_pair());
        let mut bind = |types: &[Type]| {
            unifier.attempt(|unifier| types.iter().all(|ty| unifier.fits(ty, &var)));
            unifier.resolve(&var).unwrap()
        };
        assert_eq!(bind(&[Type::Int, Type::String]), var);
        assert_eq!(bind(&[Type::list(var.clone())]), var);
        assert_eq!(bind(&[Type::Int]), Type::Int);
        assert_eq!(bind(&[Type::Dyn]), Type::Dyn);
    }
}
