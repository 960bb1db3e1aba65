//! A compiled expression, joined to the schema: which node of it each operand is.

use crdsmith_cel::ast::{Call, Expr, Id, Selection};
use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::{Access, Program, Read, Reads, unescape};
use crdsmith_rules::facts::Kind;
use crdsmith_schema::openapi::implicit::is_implicit;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value::quote;
use serde_json::Value;

use crate::check::warnings::node::Node;

pub(super) struct Expression<'s> {
    pub program: Program,
    pub source: &'s str,
    reads: Reads,
    /// The node that each read leads to. A map's keys and a resource's implicit fields have none.
    schemas: Vec<Option<&'s Schema>>,
}

/// A subexpression that is a value of the object, or the size of one.
#[derive(Clone, Copy)]
pub(super) struct Operand<'e> {
    pub read: &'e Read,
    pub schema: Option<&'e Schema>,
    pub is_size: bool,
    /// The constant in `orValue(..)`.
    pub fallback: Option<&'e Scalar>,
}

/// `has(object.name)`
pub(super) struct Presence<'e> {
    pub object: Operand<'e>,
    /// On the wire.
    pub name: String,
}

/// One of `==`, `!=`, `<`, `<=`, `>` and `>=`.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub id: Id,
    pub left: Id,
    pub right: Id,
    pub is_equality: bool,
}

impl<'s> Expression<'s> {
    pub fn new(program: Program, source: &'s str, node: Node<'s, '_>) -> Self {
        let reads = program.reads();
        let schemas = reads.reads.iter().map(|read| schema_of(node, read));
        Self {
            schemas: schemas.collect(),
            program,
            source,
            reads,
        }
    }

    /// Every subexpression, each after its parts.
    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        0..=self.program.ast().root
    }

    pub fn expr(&self, id: Id) -> &Expr {
        &self.program.ast()[id].expr
    }

    pub fn range(&self, id: Id) -> std::ops::Range<usize> {
        self.program.ast()[id].range.clone()
    }

    /// A subexpression's source, fit for a message.
    pub fn quote(&self, id: Id) -> String {
        quote(&self.source[self.range(id)])
    }

    /// Each path that is read, with its node.
    pub fn reads(&self) -> impl Iterator<Item = (&Read, Option<&'s Schema>)> {
        self.reads.reads.iter().zip(self.schemas.iter().copied())
    }

    /// The arguments of `id`, if it calls this function.
    pub fn call(&self, id: Id, function: &str) -> Option<&[Id]> {
        match self.expr(id) {
            Expr::Call(Call { name, args, .. }) if name == function => Some(args),
            _ => None,
        }
    }

    pub fn literal(&self, id: Id) -> Option<&Scalar> {
        match self.expr(id) {
            Expr::Literal(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn text(&self, id: Id) -> Option<&str> {
        match self.literal(id)? {
            Scalar::String(text) => Some(text),
            _ => None,
        }
    }

    /// A constant text or number, as JSON.
    pub fn json(&self, id: Id) -> Option<Value> {
        Some(match self.literal(id)? {
            Scalar::String(text) => (**text).into(),
            Scalar::Int(number) => (*number).into(),
            Scalar::Uint(number) => (*number).into(),
            Scalar::Double(number) => (*number).into(),
            _ => return None,
        })
    }

    /// The items of a list that is written out.
    pub fn items(&self, id: Id) -> Option<Vec<Id>> {
        let expr = self.expr(id);
        matches!(expr, Expr::List(_)).then(|| expr.children())
    }

    pub fn operand(&self, id: Id) -> Option<Operand<'_>> {
        if let Some(source) = self.reads.sources.get(&id) {
            return Some(Operand {
                read: &self.reads.reads[source.read],
                schema: self.schemas[source.read],
                is_size: false,
                fallback: None,
            });
        }
        if let Some(&[measured]) = self.call(id, "size") {
            return Some(Operand {
                is_size: true,
                ..self.operand(measured)?
            });
        }
        let &[optional, fallback] = self.call(id, "orValue")? else {
            return None;
        };
        Some(Operand {
            fallback: Some(self.literal(fallback)?),
            ..self.operand(optional)?
        })
    }

    /// The schema of `id`, if it is a value of the object.
    pub fn schema(&self, id: Id) -> Option<&Schema> {
        self.operand(id).filter(|operand| !operand.is_size)?.schema
    }

    pub fn presence(&self, id: Id) -> Option<Presence<'_>> {
        let Expr::Select {
            operand,
            name,
            selection: Selection::Presence,
        } = self.expr(id)
        else {
            return None;
        };
        Some(Presence {
            object: self.operand(*operand)?,
            name: unescape(name)?,
        })
    }

    pub fn comparison(&self, id: Id) -> Option<Comparison> {
        let Expr::Call(Call { name, args, .. }) = self.expr(id) else {
            return None;
        };
        let is_equality = match name.as_str() {
            "==" | "!=" => true,
            "<" | "<=" | ">" | ">=" => false,
            _ => return None,
        };
        Some(Comparison {
            id,
            left: *args.first()?,
            right: *args.get(1)?,
            is_equality,
        })
    }

    /// The constant patterns that it searches for.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.ids().filter_map(|id| {
            let mut searches = ["matches", "find", "findAll"].into_iter();
            let args = searches.find_map(|function| self.call(id, function))?;
            self.text(*args.get(1)?)
        })
    }

    pub fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        self.ids().filter_map(|id| self.comparison(id))
    }
}

/// The names of the fields on the way of `read`, up to its first list or map.
pub(super) fn field_names(read: &Read) -> impl Iterator<Item = &str> {
    read.steps.iter().map_while(|step| match &step.access {
        Access::Field(name) => Some(name.as_str()),
        Access::Index | Access::Each => None,
    })
}

fn schema_of<'s>(node: Node<'s, '_>, read: &Read) -> Option<&'s Schema> {
    let mut schema = node.schema;
    let mut is_root = node.is_root();
    for step in &read.steps {
        let is_resource = is_root || schema.is_embedded();
        schema = match (&step.access, schema.value_kind()) {
            (Access::Field(name), _) if is_resource && is_implicit(name) => return None,
            (Access::Field(name), _) => schema.child(name)?,
            (_, Kind::Array) => schema.items()?,
            (Access::Index, _) => schema.values()?,
            (Access::Each, _) => return None,
        };
        is_root = false;
    }
    Some(schema)
}
