//! The values that are written in JavaScript, TypeScript or JSON.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    ArrayExpressionElement, Expression, ObjectPropertyKind, Statement, StringLiteral,
    VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType, Span};

use super::node::{DEEPEST, Fault, Node, Value};

/// All values of a module, as the parts of one piece of code.
pub(super) fn parse(text: &str, extension: &str) -> Result<Node, Fault> {
    with_room_for(text, || parse_module(text, extension))
}

/// JSON is an expression of JavaScript.
pub(super) fn parse_json(text: &str) -> Result<Node, Fault> {
    with_room_for(text, || parse_expression(text))
}

fn parse_module(text: &str, extension: &str) -> Result<Node, Fault> {
    let syntax = match extension {
        "ts" | "cts" | "mts" => SourceType::ts(),
        "tsx" => SourceType::tsx(),
        _ => SourceType::unambiguous().with_jsx(true),
    };
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, syntax).parse();
    if let Some(first) = parsed.diagnostics.errors().next() {
        let at = first.labels.iter().next().map_or(0, |label| label.offset() as usize);
        return Err(Fault { at, cause: first.to_string() });
    }
    let mut values = Values::default();
    values.add_functions(&parsed.program.body);
    values.visit_program(&parsed.program);
    Ok(Node::new(0..text.len(), Value::Code(values.found)))
}

fn parse_expression(text: &str) -> Result<Node, Fault> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, SourceType::mjs()).parse_expression();
    let expression = parsed.map_err(|faults| {
        let first = faults.errors().next();
        let label = first.and_then(|first| first.labels.iter().next());
        let cause = first.map(ToString::to_string).unwrap_or_default();
        Fault { at: label.map_or(0, |label| label.offset() as usize), cause }
    })?;
    Ok(Values::default().node(&expression))
}

/// The parser may call itself for each bracket, operator or word, and has no limit of its own.
/// A stack takes up memory only as far as it is used.
fn with_room_for(
    text: &str,
    parse: impl FnOnce() -> Result<Node, Fault> + Send,
) -> Result<Node, Fault> {
    const BYTES_FOR_A_TOKEN: usize = 16 << 10;
    let may_nest = |byte: &u8| b"([{<!+-~*/%&|^?=.`".contains(byte);
    let tokens = text.bytes().filter(may_nest).count() + text.split_whitespace().count();
    let thread = std::thread::Builder::new().stack_size((tokens + 64) * BYTES_FOR_A_TOKEN);
    std::thread::scope(|threads| match thread.spawn_scoped(threads, parse) {
        Ok(running) => running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(cause) => Err(Fault { at: 0, cause: format!("it is too long to be parsed: {cause}") }),
    })
}

fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// Gathers the outermost strings, lists and objects of a piece of code.
#[derive(Default)]
struct Values {
    found: Vec<Node>,
    depth: usize,
    constants: HashMap<String, Arc<Node>>,
    /// What each function returns that is nothing but a list or an object.
    results: HashMap<String, Arc<Node>>,
}

impl Values {
    /// A function can be called above the place where it stands.
    fn add_functions(&mut self, statements: &[Statement<'_>]) {
        for statement in statements {
            let Statement::FunctionDeclaration(function) = statement else { continue };
            let body = function.body.as_ref().map(|body| &body.statements[..]);
            if let (Some(name), Some([Statement::ReturnStatement(only)])) = (&function.id, body)
                && let Some(result) = only.argument.as_ref().map(|result| self.node(result))
            {
                self.results.insert(name.name.to_string(), Arc::new(result));
            }
        }
    }

    fn node(&mut self, whole: &Expression<'_>) -> Node {
        // This passes over parentheses, `as` and `satisfies`.
        let expression = whole.get_inner_expression();
        self.depth += 1;
        let value = match expression {
            _ if self.depth > DEEPEST => Value::Code(Vec::new()),
            Expression::NullLiteral(_) => Value::Null,
            Expression::BooleanLiteral(switch) => Value::Text(switch.value.to_string()),
            Expression::NumericLiteral(number) => Value::Text(number.value.to_string()),
            Expression::StringLiteral(string) => Value::Text(string.value.to_string()),
            Expression::TemplateLiteral(template) => template
                .single_quasi()
                .map_or(Value::Code(Vec::new()), |text| Value::Text(text.to_string())),
            Expression::ArrayExpression(list) => {
                Value::List(list.elements.iter().map(|element| self.item(element)).collect())
            }
            Expression::ObjectExpression(object) => {
                Value::Map(object.properties.iter().map(|property| self.pair(property)).collect())
            }
            Expression::Identifier(name) => self
                .constants
                .get(name.name.as_str())
                .cloned()
                .map_or(Value::Code(Vec::new()), Value::Alias),
            Expression::CallExpression(call)
                if call.arguments.is_empty()
                    && let Some(result) =
                        call.callee_name().and_then(|name| self.results.get(name)) =>
            {
                Value::Alias(Arc::clone(result))
            }
            code => {
                let outer = std::mem::take(&mut self.found);
                walk::walk_expression(self, code);
                Value::Code(std::mem::replace(&mut self.found, outer))
            }
        };
        self.depth -= 1;
        let span = if matches!(value, Value::Text(_) | Value::List(_)) {
            expression.span()
        } else {
            whole.span()
        };
        Node::new(range(span), value)
    }

    fn item(&mut self, element: &ArrayExpressionElement<'_>) -> Node {
        let parts = match (element, element.as_expression()) {
            (_, Some(expression)) => return self.node(expression),
            (ArrayExpressionElement::SpreadElement(spread), _) => vec![self.node(&spread.argument)],
            _ => Vec::new(),
        };
        Node::new(range(element.span()), Value::Code(parts))
    }

    fn pair(&mut self, property: &ObjectPropertyKind<'_>) -> (Node, Node) {
        let (span, name, value) = match property {
            ObjectPropertyKind::ObjectProperty(own) => {
                (own.key.span(), own.key.static_name().unwrap_or_default(), &own.value)
            }
            ObjectPropertyKind::SpreadProperty(spread) => {
                (spread.span, "<<".into(), &spread.argument)
            }
        };
        (Node::new(range(span), Value::Text(name.into_owned())), self.node(value))
    }
}

impl<'a> Visit<'a> for Values {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        if matches!(expression, Expression::ArrayExpression(_) | Expression::ObjectExpression(_)) {
            let node = self.node(expression);
            self.found.push(node);
        } else {
            walk::walk_expression(self, expression);
        }
    }

    fn visit_string_literal(&mut self, string: &StringLiteral<'a>) {
        self.found.push(Node::new(range(string.span), Value::Text(string.value.to_string())));
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        let Some(node) = variable.init.as_ref().map(|value| self.node(value)) else { return };
        if let Some(name) = variable.id.get_identifier_name() {
            self.constants.insert(name.to_string(), Arc::new(node.clone()));
        }
        self.found.push(node);
    }
}
