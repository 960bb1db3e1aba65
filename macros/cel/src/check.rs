//! The type checker.

use std::ops::Range;
use std::rc::Rc;

use crdsmith_rules::Problem;

use crate::ast::{ACCUMULATOR, Ast, Call, Element, Expr, Id, Loop, Selection};
use crate::error;
use crate::library::{self, Overload};
use crate::reads::Reads;
use crate::unify::Unifier;
use crate::{Error, Field, Schema, Type, hint, literals, parse};

/// What an expression is for, which decides the type that it must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// A rule.
    Bool,
    /// A message expression.
    String,
}

/// How an expression is used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub(crate) expect: Expect,
    pub(crate) optional_old_self: bool,
}

/// An expression that the server compiles.
#[derive(Debug)]
pub struct Program {
    /// The expression.
    pub ast: Ast,
    pub(crate) typing: Typing,
    pub(crate) schema: Rc<Schema>,
    options: Options,
}

/// Checks `source` as the server does, with `self` described by `schema`.
///
/// # Errors
/// Each reason for which the server refuses it, its cost aside.
pub fn compile(
    source: &str,
    schema: &Rc<Schema>,
    expect: Expect,
    optional_old_self: bool,
) -> Result<Program, Vec<Error>> {
    let options = Options {
        expect,
        optional_old_self,
    };
    let ast = parse(source).map_err(|error| vec![error])?;
    let typing = Checker::new(&ast, options, Some(schema)).run()?;
    literals::check_constants(&ast, &typing)?;
    Ok(Program {
        ast,
        typing,
        schema: Rc::clone(schema),
        options,
    })
}

impl Program {
    /// The type of a subexpression.
    pub fn type_of(&self, id: Id) -> &Type {
        &self.typing.types[id]
    }

    /// Where it first names `oldSelf`, which makes it a transition rule.
    pub fn old_self(&self) -> Option<Range<usize>> {
        self.typing.old_self.clone()
    }

    /// The lint for each optional field that it reads with no guard, as [`demands`](crate::demands) judges guards.
    pub fn unguarded(&self, source: &str) -> Vec<Error> {
        let reads = Reads::of(&self.ast, self.options).reads;
        let slips = reads.iter().filter_map(|read| {
            let (last, parents) = read.steps.split_last().filter(|(last, _)| !last.guarded)?;
            let parent = parents.iter().try_fold(&*self.schema, |schema, step| {
                Some(schema.part(&step.access)?.0)
            })?;
            parent
                .part(&last.access)?
                .1
                .then(|| hint::unguarded(source, read.range.clone(), last.range.clone()))
        });
        slips.collect()
    }
}

/// What the checker found out about each node.
#[derive(Debug)]
pub(crate) struct Typing {
    /// `Broken` for the nodes that the parser left out of the tree.
    pub(crate) types: Vec<Type>,
    /// The signatures that fit each call.
    pub(crate) overloads: Vec<Vec<&'static Overload>>,
    pub(crate) old_self: Option<Range<usize>>,
}

pub(crate) struct Checker<'a> {
    ast: &'a Ast,
    expect: Expect,
    /// There is no schema, so `dyn` stands for any type, and only what no type could mend is an error.
    lenient: bool,
    /// Types to take for some nodes, in place of their own.
    pub(crate) assumed: Vec<(Id, Type)>,
    variables: Vec<(&'a str, Type)>,
    unifier: Unifier,
    typing: Typing,
    errors: Vec<Error>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(ast: &'a Ast, options: Options, schema: Option<&Rc<Schema>>) -> Self {
        let own = schema.map_or(Type::Dyn, Schema::value_type);
        let old = if options.optional_old_self {
            Type::optional(own.clone())
        } else {
            own.clone()
        };
        let count = ast.nodes.len();
        Self {
            ast,
            expect: options.expect,
            lenient: schema.is_none(),
            assumed: Vec::new(),
            variables: vec![("self", own), ("oldSelf", old)],
            unifier: Unifier::new(schema.is_none()),
            typing: Typing {
                types: vec![Type::Broken; count],
                overloads: vec![Vec::new(); count],
                old_self: None,
            },
            errors: Vec::new(),
        }
    }

    pub(crate) fn run(mut self) -> Result<Typing, Vec<Error>> {
        self.check(self.ast.root);
        for id in 0..self.typing.types.len() {
            self.typing.types[id] = self.resolve(id, &self.typing.types[id].clone(), true);
        }
        if self.errors.is_empty() {
            self.errors = literals::check_types(self.ast, &self.typing.types, self.lenient);
            self.result();
        }
        if self.errors.is_empty() {
            Ok(self.typing)
        } else {
            Err(self.errors)
        }
    }

    fn result(&mut self) {
        let found = &self.typing.types[self.ast.root];
        match (self.expect, found) {
            (Expect::Bool, Type::Bool) | (Expect::String, Type::String) => {}
            (_, Type::Dyn) if self.lenient => {}
            _ => self.errors.push(hint::result(
                self.expect,
                found,
                self.ast[self.ast.root].range.clone(),
            )),
        }
    }

    fn fail(&mut self, error: Error) -> Type {
        // A macro's expansion may use one node twice. The first errors are enough to act on.
        if self.errors.len() < 20 && self.errors.iter().all(|other| other.place != error.place) {
            self.errors.push(error);
        }
        Type::Broken
    }

    fn mismatch(&mut self, range: &Range<usize>, message: String, help: Option<&str>) -> Type {
        self.fail(error::new(Problem::CelType, range.clone(), message).with_help(help))
    }

    fn fits(&mut self, left: &Type, right: &Type) -> bool {
        self.unifier.attempt(|unifier| unifier.fits(left, right))
    }

    fn resolve(&mut self, id: Id, ty: &Type, finish: bool) -> Type {
        self.unifier.resolve(ty, finish).unwrap_or_else(|| {
            self.mismatch(
                &self.ast[id].token,
                "the type of this value is nested too deeply".to_owned(),
                None,
            )
        })
    }

    fn check(&mut self, id: Id) -> Type {
        let found = match &self.ast[id].expr {
            Expr::Literal(value) => value.value_type(),
            Expr::Name(name) => self.name(id, name),
            Expr::Select(operand, name, selection) => self.select(id, *operand, name, *selection),
            Expr::Call(call) => self.call(id, call),
            Expr::Logic(_, terms) => self.logic(terms),
            Expr::List(items) => self.list(items),
            Expr::Map(entries) => self.map(entries),
            Expr::Loop(fold) => self.fold(id, fold),
            Expr::Bind(name, value, body) => self.bind(name, *value, *body),
        };
        let found = self
            .assumed
            .iter()
            .find(|(node, _)| *node == id)
            .map_or(found, |(_, assumed)| assumed.clone());
        self.typing.types[id] = found.clone();
        found
    }

    fn check_resolved(&mut self, id: Id) -> Type {
        let found = self.check(id);
        self.resolve(id, &found, false)
    }

    fn name(&mut self, id: Id, name: &str) -> Type {
        let range = &self.ast[id].range;
        if name == "oldSelf" {
            self.typing.old_self.get_or_insert(range.clone());
        }
        if let Some((_, found)) = self.variables.iter().rfind(|(known, _)| *known == name) {
            return found.clone();
        }
        match library::named_type(name) {
            Some(named) => Type::Meta([named].into()),
            None => self.fail(hint::unknown_variable(name, range.clone(), &self.variables)),
        }
    }

    fn select(&mut self, id: Id, operand: Id, name: &str, selection: Selection) -> Type {
        let (owner, optional) = match self.check_resolved(operand) {
            Type::Optional(value) => (value[0].clone(), true),
            owner => (owner, selection == Selection::Optional),
        };
        match self.field(id, &owner, name) {
            Type::Broken => Type::Broken,
            _ if selection == Selection::Presence => Type::Bool,
            found if optional => Type::optional(found),
            found => found,
        }
    }

    fn field(&mut self, id: Id, owner: &Type, name: &str) -> Type {
        let token = self.ast[id].token.clone();
        match owner {
            Type::Map(entry) => entry[1].clone(),
            Type::Object(Some(schema)) => match schema.field(name) {
                Some(Field::Visible { schema: field, .. }) => field.value_type(),
                _ => self.fail(hint::unknown_field(schema, name, token)),
            },
            Type::Object(None) | Type::Dyn | Type::Var(_) => {
                self.fits(&Type::Dyn, owner);
                Type::Dyn
            }
            Type::Broken => Type::Broken,
            _ => self.fail(hint::no_fields(owner, name, token)),
        }
    }

    fn logic(&mut self, terms: &[Id]) -> Type {
        for term in terms {
            let found = self.check(*term);
            self.condition(*term, &found);
        }
        Type::Bool
    }

    fn condition(&mut self, id: Id, found: &Type) -> bool {
        let fits = self.fits(found, &Type::Bool);
        if !fits {
            let found = self.resolve(id, found, true);
            let message = format!("this must be a bool, but it is {}", found.noun());
            self.mismatch(&self.ast[id].range, message, Some(hint::make_bool(&found)));
        }
        fits
    }

    fn call(&mut self, id: Id, call: &Call) -> Type {
        // The arguments of a misspelt macro would each give an error of their own.
        if call.function.is_none() {
            return self.fail(hint::unknown_function(self.ast, id, call));
        }
        let mut args = vec![Type::Broken; call.args.len()];
        for position in call.checking_order() {
            args[position] = self.check(call.args[position]);
        }
        self.apply(id, call, &args)
    }

    /// The type of `call` with arguments of these types.
    fn apply(&mut self, id: Id, call: &Call, args: &[Type]) -> Type {
        if args.contains(&Type::Broken) {
            return Type::Broken;
        }
        self.overload(id, call, args).unwrap_or_else(|| {
            if call.name == "?:" && !self.condition(call.args[0], &args[0]) {
                return Type::Broken;
            }
            let args: Vec<Type> = args.iter().map(|arg| self.resolve(id, arg, true)).collect();
            self.fail(hint::no_overload(self.ast, id, call, &args))
        })
    }

    /// The result of the signatures of `call` that take `args`, if any does.
    pub(crate) fn overload(&mut self, id: Id, call: &Call, args: &[Type]) -> Option<Type> {
        let mut result = None;
        self.typing.overloads[id].clear();
        self.unifier.doubt(args);
        for overload in call.function?.overloads {
            if overload.method != call.method || overload.params.len() != args.len() {
                continue;
            }
            let vars = self.unifier.fresh_pair();
            let mut pairs = args.iter().zip(overload.params);
            if self.unifier.attempt(|unifier| {
                pairs.all(|(arg, param)| unifier.fits(arg, &param.instantiate(vars)))
            }) {
                self.typing.overloads[id].push(overload);
                let own = self.resolve(id, &overload.result.instantiate(vars), false);
                result = Some(if result.is_none_or(|other| other == own) {
                    own
                } else {
                    Type::Dyn
                });
            }
        }
        result
    }

    fn element(&mut self, element: Element) -> Type {
        match self.check(element.value) {
            found if !element.optional || found == Type::Broken => found,
            Type::Optional(value) => value[0].clone(),
            Type::Dyn if self.lenient => Type::Dyn,
            found => {
                let message = format!(
                    "`?` must be followed by an optional, but this is {}",
                    found.noun()
                );
                self.mismatch(
                    &self.ast[element.value].range,
                    message,
                    Some("drop the `?`"),
                )
            }
        }
    }

    /// Widens `so_far` to take in `next`. That a literal mixes types is an error only later: `format` allows it.
    fn join(&mut self, so_far: Option<Type>, next: Type) -> Option<Type> {
        Some(match so_far {
            None => next,
            Some(so_far) if self.fits(&so_far, &next) => self.unifier.most_general(&so_far, &next),
            Some(_) => Type::Dyn,
        })
    }

    fn or_fresh(&mut self, found: Option<Type>) -> Type {
        found.unwrap_or_else(|| Type::Var(self.unifier.fresh_pair()))
    }

    fn list(&mut self, items: &[Element]) -> Type {
        let mut all = None;
        for item in items {
            let found = self.element(*item);
            all = self.join(all, found);
        }
        Type::list(self.or_fresh(all))
    }

    fn map(&mut self, entries: &[(Id, Element)]) -> Type {
        let (mut keys, mut values) = (None, None);
        for (key, value) in entries {
            let found = self.check(*key);
            keys = self.join(keys, found);
            let found = self.element(*value);
            values = self.join(values, found);
        }
        Type::map(self.or_fresh(keys), self.or_fresh(values))
    }

    fn bind(&mut self, name: &'a str, value: Id, body: Id) -> Type {
        let value = self.check(value);
        self.variables.push((name, value));
        let found = self.check_resolved(body);
        self.variables.pop();
        found
    }

    fn fold(&mut self, id: Id, fold: &'a Loop) -> Type {
        let over = self.check_resolved(fold.over);
        let accumulator = self.check(fold.init);
        let outer = self.variables.len();
        self.variables.push((ACCUMULATOR, accumulator.clone()));
        self.declare(id, fold, &over);
        self.check(fold.condition);
        let step = self.check(fold.step);
        let fits = step != Type::Broken && self.fits(&accumulator, &step);
        self.variables.truncate(outer + 1);
        let result = self.check_resolved(fold.result);
        self.variables.truncate(outer);
        if fits || !self.errors.is_empty() {
            return result;
        }
        self.mismatch(
            &self.ast[id].token,
            format!("the results of `{}` have no common type", fold.name),
            None,
        )
    }

    fn declare(&mut self, id: Id, fold: &'a Loop, over: &Type) {
        let (first, second) = match over {
            Type::List(item) if fold.second.is_some() => (Type::Int, item[0].clone()),
            Type::List(item) => (item[0].clone(), Type::Broken),
            Type::Map(entry) => (entry[0].clone(), entry[1].clone()),
            Type::Dyn | Type::Var(_) => {
                self.fits(&Type::Dyn, over);
                (Type::Dyn, Type::Dyn)
            }
            Type::Broken => (Type::Broken, Type::Broken),
            _ => {
                let message = format!(
                    "`{}` needs a list or a map, but is called on {}",
                    fold.name,
                    over.noun()
                );
                let help = matches!(over, Type::Optional(_))
                    .then_some("take its value first, with `.orValue([])`");
                (
                    self.mismatch(&self.ast[id].token, message, help),
                    Type::Broken,
                )
            }
        };
        self.variables.push((&fold.first, first));
        self.variables
            .extend(fold.second.as_deref().map(|name| (name, second)));
    }
}
