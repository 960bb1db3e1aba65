//! The type checker.
//!
//! It gives each node a type, children first and in the server's order, since the first use of an
//! empty `[]` decides its items' type. A node with an error gets [`Type::Broken`], which fits
//! anywhere, so that one mistake is reported once.

use std::mem;
use std::ops::Range;
use std::rc::Rc;

use super::hint;
use super::literals::Literals;
use super::options::{Expect, Options};
use super::unify::Unifier;
use crate::error::Error;
use crate::library::{self, Overload};
use crate::syntax::ast::{Ast, Call, Expr, Id, Selection};
use crate::types::{Field, Schema, Type};

/// The first errors are enough to act on.
const MAX_ERRORS: usize = 20;

/// What the checker found out about each node.
#[derive(Debug)]
pub(super) struct Typing {
    /// `Broken` for the nodes that the parser left out of the tree.
    pub types: Vec<Type>,
    /// The signatures that fit each call.
    pub overloads: Vec<Vec<&'static Overload>>,
    /// Where `oldSelf` is first named.
    pub old_self: Option<Range<usize>>,
    /// The first node that a macro uses twice, and that gets a new type the second time.
    pub retyped: Option<Id>,
}

pub(super) struct Checker<'a> {
    pub ast: &'a Ast,
    expect: Expect,
    /// There is no schema, so `dyn` stands for any type, and only what no type could mend is an
    /// error.
    pub lenient: bool,
    /// Whether a template of `format` must fit its values.
    pub checks_templates: bool,
    /// Types to take for some nodes, in place of their own.
    pub assumed: Vec<(Id, Type)>,
    /// The variables in scope, from `self` to the innermost.
    pub variables: Vec<(&'a str, Type)>,
    pub unifier: Unifier,
    typing: Typing,
    pub errors: Vec<Error>,
}

impl<'a> Checker<'a> {
    pub fn new(ast: &'a Ast, options: Options, schema: Option<&Rc<Schema>>) -> Self {
        let lenient = schema.is_none();
        let self_type = schema.map_or(Type::Dyn, Schema::value_type);
        let old_self_type = if options.optional_old_self {
            Type::optional(self_type.clone())
        } else {
            self_type.clone()
        };
        Self {
            ast,
            expect: options.expect,
            lenient,
            checks_templates: true,
            assumed: Vec::new(),
            variables: vec![("self", self_type), ("oldSelf", old_self_type)],
            unifier: Unifier::new(lenient),
            typing: Typing {
                types: vec![Type::Broken; ast.nodes.len()],
                overloads: vec![Vec::new(); ast.nodes.len()],
                old_self: None,
                retyped: None,
            },
            errors: Vec::new(),
        }
    }

    pub fn run(mut self) -> Result<Typing, Vec<Error>> {
        self.check(self.ast.root);
        for id in 0..self.typing.types.len() {
            let inferred = self.typing.types[id].clone();
            self.typing.types[id] = self.finish(id, &inferred);
        }
        if self.errors.is_empty() {
            let literals = Literals {
                ast: self.ast,
                types: &self.typing.types,
                lenient: self.lenient,
                checks_templates: self.checks_templates,
            };
            self.errors = literals.check();
            self.check_result();
        }
        if self.errors.is_empty() {
            Ok(self.typing)
        } else {
            Err(self.errors)
        }
    }

    fn check_result(&mut self) {
        let found = &self.typing.types[self.ast.root];
        let wanted = match self.expect {
            Expect::Bool => Type::Bool,
            Expect::String => Type::String,
        };
        let may_be_anything = self.lenient && *found == Type::Dyn;
        if *found != wanted && !may_be_anything {
            let range = self.ast[self.ast.root].range.clone();
            self.errors
                .push(hint::wrong_result(self.expect, found, range));
        }
    }

    /// Records `error`, and gives the type of the node that has it.
    pub fn fail(&mut self, error: Error) -> Type {
        // A macro's expansion may use one node twice.
        let is_new = self.errors.iter().all(|other| other.place != error.place);
        if is_new && self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        }
        Type::Broken
    }

    /// Whether the types fit together. If they do, what that implies is kept.
    pub fn fits(&mut self, left: &Type, right: &Type) -> bool {
        self.unifier.attempt(|unifier| unifier.fits(left, right))
    }

    /// `ty` with what is inferred so far.
    fn resolve(&mut self, id: Id, ty: &Type) -> Type {
        self.unifier
            .resolve(ty)
            .unwrap_or_else(|| self.too_deep(id))
    }

    /// `ty` with what is inferred so far, and `dyn` for what is not.
    fn finish(&mut self, id: Id, ty: &Type) -> Type {
        self.unifier.finish(ty).unwrap_or_else(|| self.too_deep(id))
    }

    fn too_deep(&mut self, id: Id) -> Type {
        let message = "the type of this value is nested too deeply";
        self.fail(hint::mismatch(&self.ast[id].token, message, ""))
    }

    /// The type of the node `id`, which may still have variables in it.
    pub fn check(&mut self, id: Id) -> Type {
        let mut found = match &self.ast[id].expr {
            Expr::Literal(value) => value.value_type(),
            Expr::Name(name) => self.name(id, name),
            Expr::Select {
                operand,
                name,
                selection,
            } => self.select(id, *operand, name, *selection),
            Expr::Call(call) => self.call(id, call),
            Expr::Logic { terms, .. } => self.logic(terms),
            Expr::List(items) => self.list(items),
            Expr::Map(entries) => self.map(entries),
            Expr::Loop(fold) => self.fold(id, fold),
            Expr::Bind { name, value, body } => self.bind(name, *value, *body),
        };
        if let Some((_, assumed)) = self.assumed.iter().find(|(node, _)| *node == id) {
            found = assumed.clone();
        }
        let earlier = mem::replace(&mut self.typing.types[id], found.clone());
        if earlier != Type::Broken && earlier != found {
            self.typing.retyped.get_or_insert(id);
        }
        found
    }

    pub fn check_resolved(&mut self, id: Id) -> Type {
        let found = self.check(id);
        self.resolve(id, &found)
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
            Some(named) => Type::meta(named),
            None => self.fail(hint::unknown_variable(name, range.clone(), &self.variables)),
        }
    }

    fn select(&mut self, id: Id, operand: Id, name: &str, selection: Selection) -> Type {
        if selection == Selection::Plain
            && let Some(variable) = self.dotted_variable(operand, name)
        {
            return variable;
        }
        let mut owner = self.check_resolved(operand);
        let mut gives_optional = selection == Selection::Optional;
        if let Type::Optional(value) = &owner {
            owner = value[0].clone();
            gives_optional = true;
        }
        let field = self.field(id, &owner, name);
        if field == Type::Broken {
            Type::Broken
        } else if selection == Selection::Presence {
            Type::Bool
        } else if gives_optional {
            Type::optional(field)
        } else {
            field
        }
    }

    /// The type of the variable whose name is `operand.name`, if there is one.
    fn dotted_variable(&self, operand: Id, name: &str) -> Option<Type> {
        let Expr::Name(prefix) = &self.ast[operand].expr else {
            return None;
        };
        let is_it = |known: &str| known.split_once('.') == Some((prefix, name));
        let (_, found) = self.variables.iter().find(|(known, _)| is_it(known))?;
        Some(found.clone())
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
            self.require_bool(*term, &found);
        }
        Type::Bool
    }

    /// Whether `found`, the type of `id`, is a bool. If not, that is reported.
    fn require_bool(&mut self, id: Id, found: &Type) -> bool {
        if self.fits(found, &Type::Bool) {
            return true;
        }
        let found = self.finish(id, found);
        self.fail(hint::not_a_bool(&found, &self.ast[id].range));
        false
    }

    fn bind(&mut self, name: &'a str, value: Id, body: Id) -> Type {
        let value = self.check(value);
        self.variables.push((name, value));
        let found = self.check_resolved(body);
        self.variables.pop();
        found
    }

    fn call(&mut self, id: Id, call: &Call) -> Type {
        // The arguments of a misspelt macro would each give an error of their own.
        if call.function.is_none() {
            return self.fail(hint::unknown_function(self.ast, id, call));
        }
        let mut args = vec![Type::Broken; call.args.len()];
        for index in call.checking_order() {
            args[index] = self.check(call.args[index]);
        }
        if args.contains(&Type::Broken) {
            return Type::Broken;
        }
        self.overload(id, call, &args)
            .unwrap_or_else(|| self.no_overload(id, call, &args))
    }

    fn no_overload(&mut self, id: Id, call: &Call, args: &[Type]) -> Type {
        if call.name == "?:" && !self.require_bool(call.args[0], &args[0]) {
            return Type::Broken;
        }
        let args: Vec<Type> = args.iter().map(|arg| self.finish(id, arg)).collect();
        self.fail(hint::no_overload(call, &args, &self.ast[id].token))
    }

    /// The result of the signatures of `call` that take `args`, if any does. Where they differ, it
    /// is `dyn`.
    pub fn overload(&mut self, id: Id, call: &Call, args: &[Type]) -> Option<Type> {
        self.typing.overloads[id].clear();
        self.unifier.doubt(args);
        let mut common = None;
        for overload in call.function?.overloads {
            if overload.is_method != call.is_method || overload.params.len() != args.len() {
                continue;
            }
            let Some(result) = self.unifier.apply(overload, args) else {
                continue;
            };
            self.typing.overloads[id].push(overload);
            let result = self.resolve(id, &result);
            let agrees = common.is_none_or(|earlier| earlier == result);
            common = Some(if agrees { result } else { Type::Dyn });
        }
        common
    }
}
