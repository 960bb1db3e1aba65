//! Names a subexpression, so that two which are written alike count as the same.

use crdsmith_cel::ast::{Ast, Expr, Id};

/// A subexpression without its blanks, parentheses and style of quotes.
pub fn spelling(ast: &Ast, id: Id) -> String {
    let expr = &ast[id].expr;
    let head = match expr {
        Expr::Literal(value) => format!("{value:?}"),
        Expr::Name(name) | Expr::Bind { name, .. } => name.clone(),
        Expr::Select {
            name: field,
            selection,
            ..
        } => format!("{selection:?} {field}"),
        Expr::Call(call) => call.name.clone(),
        Expr::Logic { decisive, .. } => format!("until {decisive}"),
        Expr::List(items) => {
            let optional: Vec<_> = items.iter().map(|item| item.optional).collect();
            format!("{optional:?}")
        }
        Expr::Map(entries) => {
            let optional: Vec<_> = entries.iter().map(|(_, entry)| entry.optional).collect();
            format!("map {optional:?}")
        }
        Expr::Loop(fold) => format!("{} {} {:?}", fold.name, fold.first, fold.second),
    };
    let children = expr.children().into_iter();
    let children: Vec<_> = children.map(|child| spelling(ast, child)).collect();
    format!("{head}({})", children.join(","))
}
