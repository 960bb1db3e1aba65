//! Type inference: which types fit together, and what that says about type variables.

use crate::Type;

/// What is known of each type variable.
pub(crate) struct Unifier {
    bound: Vec<Option<Type>>,
    /// The bindings that the current attempt replaced.
    undo: Vec<(usize, Option<Type>)>,
    /// Whether `dyn` stands for a type that we can't see. Nothing may then be inferred about its parts.
    lenient: bool,
}

impl Unifier {
    pub(crate) fn new(lenient: bool) -> Self {
        Self {
            bound: Vec::new(),
            undo: Vec::new(),
            lenient,
        }
    }

    /// Makes two new variables, and returns the first.
    pub(crate) fn fresh_pair(&mut self) -> usize {
        self.bound.push(None);
        self.bound.push(None);
        self.bound.len() - 2
    }

    /// Runs `attempt`, and keeps what it inferred only if it succeeds.
    pub(crate) fn attempt(&mut self, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        self.undo.clear();
        let fits = attempt(self);
        while !fits && let Some((var, before)) = self.undo.pop() {
            self.bound[var] = before;
        }
        fits
    }

    /// Makes the variables in `args` unknown, if one of them has a type that we can't see. The first signature that
    /// fits would fix them, and with the real type that may be another.
    pub(crate) fn doubt(&mut self, args: &[Type]) {
        fn has_var(ty: &Type) -> bool {
            matches!(ty, Type::Var(_)) || ty.params().iter().any(has_var)
        }
        let unseen = |arg| {
            self.resolve(arg, false)
                .is_some_and(|arg| arg.mentions_dyn())
        };
        if self.lenient && args.iter().any(has_var) && args.iter().any(unseen) {
            self.attempt(|unifier| args.iter().all(|arg| unifier.fits(&Type::Dyn, arg)));
        }
    }

    /// Whether the two types fit together. Call it inside an [`attempt`](Self::attempt).
    pub(crate) fn fits(&mut self, left: &Type, right: &Type) -> bool {
        if let Type::Var(var) = right {
            let fits = self.bind(*var, left);
            if fits || self.bound[*var].is_some() {
                return fits;
            }
        }
        match (left, right) {
            (Type::Var(var), _) => self.bind(*var, right),
            (Type::Dyn, other) | (other, Type::Dyn) if self.lenient => other
                .params()
                .iter()
                .all(|part| self.fits(&Type::Dyn, part)),
            (Type::Dyn | Type::Broken, _)
            | (_, Type::Dyn | Type::Broken)
            | (Type::Meta(_), Type::Meta(_)) => true,
            (Type::Null, other) | (other, Type::Null) => matches!(
                other,
                Type::Null
                    | Type::Object(_)
                    | Type::Named(_)
                    | Type::Optional(_)
                    | Type::Timestamp
                    | Type::Duration
            ),
            _ => {
                left.same_head(right)
                    && left
                        .params()
                        .iter()
                        .zip(right.params())
                        .all(|(a, b)| self.fits(a, b))
            }
        }
    }

    fn bind(&mut self, var: usize, to: &Type) -> bool {
        if matches!(to, Type::Var(same) if *same == var) {
            return true;
        }
        let (known, general) = match self.bound[var].clone() {
            None => (false, to.clone()),
            Some(before) if before == *to => return true,
            Some(before) if self.fits(to, &before) => (true, self.most_general(to, &before)),
            Some(_) => return false,
        };
        let acyclic = !self.occurs(var, &general);
        if acyclic {
            self.undo.push((var, self.bound[var].replace(general)));
        }
        acyclic || known
    }

    fn occurs(&self, var: usize, within: &Type) -> bool {
        match within {
            Type::Var(other) => {
                *other == var
                    || self.bound[*other]
                        .as_ref()
                        .is_some_and(|ty| self.occurs(var, ty))
            }
            _ => within.params().iter().any(|part| self.occurs(var, part)),
        }
    }

    /// Of two types that fit together, the one that says less.
    pub(crate) fn most_general(&self, left: &Type, right: &Type) -> Type {
        fn says_no_more(left: &Type, right: &Type) -> bool {
            matches!(
                (left, right),
                (Type::Dyn | Type::Var(_), _) | (Type::Meta(_), Type::Meta(_))
            ) || left.same_head(right)
                && left
                    .params()
                    .iter()
                    .zip(right.params())
                    .all(|(a, b)| says_no_more(a, b))
        }
        match (left, right) {
            (Type::Map(a), Type::Map(b)) if self.lenient => Type::map(
                self.most_general(&a[0], &b[0]),
                self.most_general(&a[1], &b[1]),
            ),
            _ if says_no_more(left, right) => left.clone(),
            _ => right.clone(),
        }
    }

    /// `ty` with its variables replaced by what is known of them. With `finish`, the unknown ones become `dyn`.
    ///
    /// `None` if it has too many parts: each macro in a chain can double them.
    pub(crate) fn resolve(&self, ty: &Type, finish: bool) -> Option<Type> {
        let mut budget = 512;
        let resolved = self.substitute(ty, finish, &mut budget);
        (budget > 0).then_some(resolved)
    }

    fn substitute(&self, ty: &Type, finish: bool, budget: &mut usize) -> Type {
        if *budget == 0 {
            return Type::Broken;
        }
        *budget -= 1;
        match ty {
            Type::Var(var) => match &self.bound[*var] {
                Some(known) => self.substitute(known, finish, budget),
                None if finish => Type::Dyn,
                None => ty.clone(),
            },
            _ => ty.with_params(|part| self.substitute(part, finish, budget)),
        }
    }
}
