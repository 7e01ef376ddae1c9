//! The values that a module of Python gives to its names.

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;

use super::node::{DEEPEST, Fault, Node, Value};

const MOST_BYTES: usize = 512 << 10;
/// The parser's tree can have a level for every other byte, and each level takes room on the stack.
const STACK_FOR_A_BYTE: usize = 512;

/// A map from each name to its value. A name is there once more for each time that it is added to.
pub(super) fn parse(text: &str) -> Result<Node, Fault> {
    let fault = |cause: String| Fault { at: 0, cause };
    if text.len() > MOST_BYTES {
        return Err(fault(format!("it has over {} KiB", MOST_BYTES >> 10)));
    }
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size((8 << 20) + text.len() * STACK_FOR_A_BYTE);
        let running = thread
            .spawn_scoped(scope, || assignments(text))
            .map_err(|cause| fault(cause.to_string()))?;
        running.join().unwrap_or_else(|_| Err(fault("the parser has failed".to_owned())))
    })
}

fn assignments(text: &str) -> Result<Node, Fault> {
    let module = ruff_python_parser::parse_module(text).map_err(|fault| Fault {
        at: fault.location.start().to_usize(),
        cause: fault.error.to_string(),
    })?;
    let mut pairs = Vec::new();
    add_assignments(module.suite(), &mut pairs, 0);
    Ok(Node::new(0..text.len(), Value::Map(pairs)))
}

/// Those in every branch count, since only running it could tell which is taken.
fn add_assignments(statements: &[Stmt], pairs: &mut Vec<(Node, Node)>, depth: usize) {
    for statement in statements.iter().filter(|_| depth < DEEPEST) {
        let mut add = |name: &Expr, value: &Expr| {
            let key = |id: &str| Node::new(name.range().into(), Value::Text(id.to_owned()));
            pairs.extend(name.as_name_expr().map(|name| (key(&name.id), node(value, 0))));
        };
        match statement {
            Stmt::Assign(one) => one.targets.iter().for_each(|name| add(name, &one.value)),
            Stmt::AugAssign(one) => add(&one.target, &one.value),
            Stmt::AnnAssign(one) => one.value.iter().for_each(|value| add(&one.target, value)),
            // This is `extensions.append(…)` and its kin.
            Stmt::Expr(one) => {
                let Some(call) = one.value.as_call_expr() else { continue };
                let method =
                    call.func.as_attribute_expr().filter(|method| method.attr.as_str() != "remove");
                method.iter().for_each(|method| {
                    call.arguments.args.iter().for_each(|value| add(&method.value, value))
                });
            }
            Stmt::If(one) => {
                let others = one.elif_else_clauses.iter().map(|clause| &clause.body);
                [&one.body]
                    .into_iter()
                    .chain(others)
                    .for_each(|body| add_assignments(body, pairs, depth + 1));
            }
            Stmt::Try(one) => [&one.body, &one.orelse]
                .into_iter()
                .for_each(|body| add_assignments(body, pairs, depth + 1)),
            Stmt::With(one) => add_assignments(&one.body, pairs, depth + 1),
            _ => {}
        }
    }
}

fn node(expression: &Expr, depth: usize) -> Node {
    let all = |items: &[Expr]| items.iter().map(|item| node(item, depth + 1)).collect();
    let value = match expression {
        _ if depth > DEEPEST => Value::Code(Vec::new()),
        Expr::NoneLiteral(_) => Value::Null,
        Expr::StringLiteral(string) => Value::Text(string.value.to_str().to_owned()),
        Expr::BooleanLiteral(switch) => Value::Text(switch.value.to_string()),
        Expr::NumberLiteral(number) => {
            number.value.as_int().map_or(Value::Null, |int| Value::Text(int.to_string()))
        }
        Expr::List(list) => Value::List(all(&list.elts)),
        Expr::Tuple(tuple) => Value::List(all(&tuple.elts)),
        Expr::Set(set) => Value::List(all(&set.elts)),
        Expr::Dict(dict) => {
            let pairs = dict.items.iter().filter_map(|item| {
                Some((node(item.key.as_ref()?, depth + 1), node(&item.value, depth + 1)))
            });
            Value::Map(pairs.collect())
        }
        Expr::BinOp(sum) => {
            Value::Code(vec![node(&sum.left, depth + 1), node(&sum.right, depth + 1)])
        }
        _ => Value::Code(Vec::new()),
    };
    Node::new(expression.range().into(), value)
}
