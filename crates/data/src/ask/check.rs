//! Settles an expression's names and types, and says what is wrong with it before any game is read.

use std::ops::Range;

use super::{
    columns::columns,
    error::{Problem, nearest},
    frame::Frame,
    functions::{self, FUNCTIONS},
    syntax::{Form, Syntax},
    tree::{Arithmetic, Comparison, Node, Op},
    values::Values,
    vector::{Type, bits, float},
};
use crate::{cpu::Kernel, needs::Stage};

/// `between` and a few others repeat an argument, so a short text could otherwise make a huge tree.
const MAX_NODES: usize = 20_000;
/// A number with more digits than this after its point is held as a float.
const MAX_SCALE: u32 = 9;

const LIGHT: u64 = 0x55aa_55aa_55aa_55aa;
const CONSTANTS: [(&str, Option<i64>, Type); 5] = [
    ("true", Some(1), Type::Bool),
    ("false", Some(0), Type::Bool),
    ("null", None, Type::Null),
    ("light", Some(LIGHT as i64), Type::Unsigned),
    ("dark", Some(!LIGHT as i64), Type::Unsigned),
];

/// With `after`, positions are those that the move leaves.
pub(super) fn check(syntax: &Syntax, after: bool) -> Result<Node, Problem> {
    let span = &syntax.span;
    let each = |parts: &[Syntax], after| parts.iter().map(|part| check(part, after)).collect::<Result<Vec<_>, _>>();
    let node = match &syntax.form {
        Form::Number(digits) => number(digits, span)?,
        Form::Text(text) => Node::new(Op::Text(text.clone()), Vec::new(), Type::Text, span),
        Form::Name(name) => named(name, after, span)?,
        Form::Operator(sign, parts) => operator(sign, each(parts, after)?, span)?,
        Form::Call(name, parts) => {
            let function = functions::find(name, parts.len(), span)?;
            (function.check)(each(parts, after || name == "after")?, after, span)?
        }
    };
    Ok(folded(within_limit(node)?))
}

fn within_limit(node: Node) -> Result<Node, Problem> {
    if node.size > MAX_NODES { Err(too_large(&node.span)) } else { Ok(node) }
}

fn too_large(span: &Range<usize>) -> Problem {
    Problem::at(span, format!("written out in full, an expression may have at most {MAX_NODES} parts"))
}

/// Works out now what depends on no game. If that fails, it is left to fail on the first row that reaches it.
fn folded(node: Node) -> Node {
    if node.stage > Stage::Constant || node.args.is_empty() {
        return node;
    }
    let mut frame = Frame::new(Kernel::PLAIN);
    match frame.evaluate(&node, &[0]).map(|vector| vector.get(0)) {
        Ok(Some(word)) if node.kind == Type::Text => {
            Node::new(Op::Text(frame.words.text(word).to_owned()), Vec::new(), Type::Text, &node.span)
        }
        Ok(value) => Node::value(value, node.kind, &node.span),
        Err(_) => node,
    }
}

fn number(digits: &str, span: &Range<usize>) -> Result<Node, Problem> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (value, kind) = if let Ok(value) = digits.parse::<i64>() {
        (value, Type::Int)
    } else if let Ok(value) = digits.parse::<u64>() {
        (value as i64, Type::Unsigned)
    } else if let Some(value) = digits.strip_prefix("0x").and_then(|hex| u64::from_str_radix(hex, 16).ok()) {
        (value as i64, Type::Unsigned)
    } else if let (Ok(value), 0..=MAX_SCALE) = (format!("{whole}{fraction}").parse::<i64>(), fraction.len() as u32) {
        (value, Type::Decimal(fraction.len() as u32))
    } else {
        let advice = "this is not a number. Text goes in single quotes, and a key is written 0x823c9b50fd114196";
        (bits(digits.parse().map_err(|_| Problem::at(span, advice))?), Type::Float)
    };
    Ok(Node::value(Some(value), kind, span))
}

fn named(name: &str, after: bool, span: &Range<usize>) -> Result<Node, Problem> {
    if let Some((_, value, kind)) = CONSTANTS.iter().find(|(known, ..)| *known == name) {
        return Ok(Node::value(*value, *kind, span));
    }
    if let Some(column) = columns().iter().find(|column| column.name == name) {
        let node = Node::new(Op::Column { column, after }, Vec::new(), column.kind, span);
        return Ok(Node { values: column.values, ..node });
    }
    let is_value = |values: Values| {
        !matches!(values, Values::Any | Values::Score | Values::FromOne | Values::UpTo(_))
            && values.objection(name).is_none()
    };
    let names = columns().iter().map(|column| column.name).chain(CONSTANTS.map(|(name, ..)| name));
    let advice = if columns().iter().any(|column| is_value(column.values)) {
        format!("if it is text, put it in single quotes: '{name}'")
    } else if let Some(function) = FUNCTIONS.iter().find(|function| function.name() == name) {
        format!("it is a function: {}", function.usage)
    } else if let Some(meant) = nearest(name, names) {
        format!("did you mean `{meant}`?")
    } else {
        "`chessland count --help` lists the columns, and text goes in single quotes".to_owned()
    };
    Err(Problem::at(span, format!("there is no column `{name}`; {advice}")))
}

/// Refuses an argument of another type.
pub(super) fn expect(node: &Node, kind: Type) -> Result<(), Problem> {
    let advice = match (kind, node.kind) {
        _ if node.kind == kind || node.kind == Type::Null => return Ok(()),
        (Type::Bool, Type::Unsigned) => ": to ask whether a set has any square, add `!= 0`",
        (Type::Bool, _) => ": compare it with something, or add `is not null`",
        (Type::Unsigned, Type::Text) => ": make a set of it with `squares(...)`",
        _ => "",
    };
    Err(Problem::at(&node.span, format!("this is {}, where {kind} is needed{advice}", node.kind)))
}

pub(super) fn expect_number(node: &Node) -> Result<(), Problem> {
    let advice = if node.kind == Type::Bool { ": write `case when ... then 1 else 0 end`" } else { "" };
    let problem = || Problem::at(&node.span, format!("this is {}, where a number is needed{advice}", node.kind));
    if node.kind.is_number() { Ok(()) } else { Err(problem()) }
}

/// Refuses an argument that has no bits to speak of.
pub(super) fn expect_whole(node: &Node) -> Result<(), Problem> {
    if node.kind == Type::Int { Ok(()) } else { expect(node, Type::Unsigned) }
}

/// The type that can hold the values of all these.
fn common_type<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Result<Type, Problem> {
    let mut common = Type::Null;
    for node in nodes {
        common = match (common, node.kind) {
            (Type::Null, kind) | (kind, Type::Null) => kind,
            (one, other) if one == other => one,
            (one, other) if !one.is_number() || !other.is_number() => {
                let advice = match (one, other) {
                    (Type::Unsigned, Type::Text) | (Type::Text, Type::Unsigned) => {
                        ": to ask whether a square is in a set, write `squares(target) & SET != 0`"
                    }
                    (Type::Text, _) => ": text goes in single quotes",
                    (Type::Int | Type::Float, Type::Text) => ": a number has no quotes",
                    (Type::Bool, _) => ": write `true` or `false`",
                    _ => "",
                };
                return Err(Problem::at(&node.span, format!("this is {other}, but what it meets is {one}{advice}")));
            }
            (Type::Decimal(one), Type::Decimal(other)) => Type::Decimal(one.max(other)),
            (Type::Int, kind) | (kind, Type::Int) => kind,
            _ => Type::Float,
        };
    }
    Ok(common)
}

pub(super) fn cast(node: Node, kind: Type) -> Node {
    match node.kind {
        same if same == kind => node,
        Type::Null => Node::value(None, kind, &node.span),
        _ => {
            let (span, values) = (node.span.clone(), node.values);
            folded(Node { values, ..Node::new(Op::Cast, vec![node], kind, &span) })
        }
    }
}

/// Gives all the nodes one type, and returns it.
pub(super) fn unify(nodes: Vec<Node>) -> Result<(Vec<Node>, Type), Problem> {
    let kind = common_type(&nodes)?;
    Ok((nodes.into_iter().map(|node| cast(node, kind)).collect(), kind))
}

/// Refuses a constant that the subject can never equal.
fn expect_possible(subject: &Node, constant: &Node) -> Result<(), Problem> {
    let objection = match (&constant.op, constant.kind) {
        (Op::Text(text), _) => subject.values.objection(text),
        (Op::Value(Some(value)), Type::Float) => subject.values.objection_to_number(float(*value)),
        (Op::Value(Some(value)), Type::Int) => subject.values.objection_to_number(*value as f64),
        _ => None,
    };
    objection.map_or(Ok(()), |why| Err(Problem::at(&constant.span, format!("this value cannot occur: {why}"))))
}

pub(super) fn compare(mut comparison: Comparison, args: Vec<Node>, span: &Range<usize>) -> Result<Node, Problem> {
    let (mut args, _) = unify(args)?;
    // A constant is quickest on the right.
    if args[0].stage == Stage::Constant {
        args.reverse();
        comparison = comparison.turned();
    }
    if matches!(comparison, Comparison::Equal | Comparison::Unequal) {
        expect_possible(&args[0], &args[1])?;
    } else if let Op::Text(text) = &args[1].op
        && let Some(why) = args[0].values.objection_to_bound(text)
    {
        return Err(Problem::at(&args[1].span, format!("this value cannot occur: {why}")));
    }
    Ok(Node::new(Op::Compare(comparison), args, Type::Bool, span))
}

/// `and` or `or`, with the cheapest conditions first.
pub(super) fn junction(op: Op, args: Vec<Node>, span: &Range<usize>) -> Result<Node, Problem> {
    let mut conditions: Vec<Node> = Vec::new();
    for arg in args {
        expect(&arg, Type::Bool)?;
        let is_same = matches!((&op, &arg.op), (Op::And, Op::And) | (Op::Or, Op::Or));
        for condition in if is_same { arg.args } else { vec![arg] } {
            // What was written first may be there to guard this one, as in `n != 0 and 10 // n = 1`.
            let cost = if condition.can_fail() { u32::MAX } else { condition.cost };
            let place = conditions.iter().rposition(|earlier| earlier.cost <= cost).map_or(0, |index| index + 1);
            conditions.insert(place, condition);
        }
    }
    Ok(Node::new(op, conditions, Type::Bool, span))
}

/// From conditions and values in turn, and the value for when none holds.
pub(super) fn case(args: Vec<Node>, span: &Range<usize>) -> Result<Node, Problem> {
    let last = args.len() - 1;
    let is_value = |index: usize| index % 2 == 1 || index == last;
    let kind = common_type((0..=last).filter(|&index| is_value(index)).map(|index| &args[index]))?;
    (0..last).step_by(2).try_for_each(|index| expect(&args[index], Type::Bool))?;
    let args = args.into_iter().enumerate().map(|(index, arg)| if is_value(index) { cast(arg, kind) } else { arg });
    Ok(Node::new(Op::Case, args.collect(), kind, span))
}

fn operator(sign: &str, mut args: Vec<Node>, span: &Range<usize>) -> Result<Node, Problem> {
    let test = |op, args| Node::new(op, args, Type::Bool, span);
    match (sign, args.len()) {
        ("and", _) => junction(Op::And, args, span),
        ("or", _) => junction(Op::Or, args, span),
        ("not", _) => expect(&args[0], Type::Bool).map(|()| test(Op::Not, args)),
        ("is null", _) => Ok(test(Op::IsNull, args)),
        ("is true" | "is false", _) => {
            expect(&args[0], Type::Bool)?;
            let subject = if sign == "is true" { args.remove(0) } else { test(Op::Not, args) };
            Ok(test(Op::Coalesce, vec![subject, Node::value(Some(0), Type::Bool, span)]))
        }
        ("=" | "==", _) => compare(Comparison::Equal, args, span),
        ("!=" | "<>", _) => compare(Comparison::Unequal, args, span),
        ("<", _) => compare(Comparison::Less, args, span),
        ("<=", _) => compare(Comparison::AtMost, args, span),
        (">", _) => compare(Comparison::Greater, args, span),
        (">=", _) => compare(Comparison::AtLeast, args, span),
        ("between", _) => {
            let (mut args, _) = unify(args)?;
            let high = compare(Comparison::AtMost, vec![args[0].clone(), args.remove(2)], span)?;
            junction(Op::And, vec![compare(Comparison::AtLeast, args, span)?, high], span)
        }
        ("in", _) => {
            let (args, _) = unify(args)?;
            args[1..].iter().try_for_each(|item| expect_possible(&args[0], item))?;
            Ok(test(Op::In, args))
        }
        ("like" | "ilike", _) => {
            args.iter().try_for_each(|arg| expect(arg, Type::Text))?;
            Ok(test(Op::Like { ignores_case: sign == "ilike" }, args))
        }
        ("case", _) => case(args, span),
        ("case of", count) => {
            let subject = args.remove(0);
            if subject.size * count > 2 * MAX_NODES {
                return Err(too_large(span));
            }
            for index in (0..count - 2).step_by(2) {
                args[index] = compare(Comparison::Equal, vec![subject.clone(), args[index].clone()], span)?;
            }
            case(args, span)
        }
        ("+", 1) => expect_number(&args[0]).map(|()| args.remove(0)),
        ("-" | "~", 1) => {
            let kind = args[0].kind;
            if sign == "-" { expect_number(&args[0]) } else { expect_whole(&args[0]) }?;
            Ok(Node::new(if sign == "-" { Op::Negate } else { Op::Complement }, args, kind, span))
        }
        _ => arithmetic(sign, args, span),
    }
}

fn arithmetic(sign: &str, args: Vec<Node>, span: &Range<usize>) -> Result<Node, Problem> {
    let operation = match sign {
        "+" => Arithmetic::Add,
        "-" => Arithmetic::Subtract,
        "*" => Arithmetic::Multiply,
        "/" => Arithmetic::Divide,
        "//" => Arithmetic::Quotient,
        "%" => Arithmetic::Remainder,
        "&" => Arithmetic::Intersect,
        _ => Arithmetic::Unite,
    };
    args.iter().try_for_each(if matches!(sign, "&" | "|") { expect_whole } else { expect_number })?;
    let scale = |node: &Node| if let Type::Decimal(scale) = node.kind { scale } else { 0 };
    let product_scale = scale(&args[0]) + scale(&args[1]);
    let kind = match (operation, common_type(&args)?) {
        (Arithmetic::Multiply, Type::Decimal(_)) if product_scale <= MAX_SCALE => {
            return Ok(Node::new(Op::Arithmetic(operation), args, Type::Decimal(product_scale), span));
        }
        (Arithmetic::Divide, _) | (Arithmetic::Multiply | Arithmetic::Quotient, Type::Decimal(_)) => Type::Float,
        (_, kind) => kind,
    };
    Ok(Node::new(Op::Arithmetic(operation), args.into_iter().map(|arg| cast(arg, kind)).collect(), kind, span))
}
