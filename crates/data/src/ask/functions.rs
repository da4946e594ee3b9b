//! Every function, with how its arguments are checked. `--help` and the manual are made from this table.

use std::{cmp::Ordering, ops::Range};

use super::{
    check::{case, cast, compare, expect, expect_number, expect_whole, unify},
    error::{Problem, nearest},
    tree::{Comparison, Node, Op},
    values::{self, Values},
    vector::Type,
};
use crate::pgn::MAX_PLIES;

/// Makes a call's node from its arguments. The flag says that it is within `after`.
type Check = fn(Vec<Node>, bool, &Range<usize>) -> Result<Node, Problem>;

pub struct Function {
    pub usage: &'static str,
    pub help: &'static str,
    /// The fewest and the most arguments.
    arguments: (usize, usize),
    pub(super) check: Check,
}

impl Function {
    pub fn name(&self) -> &'static str {
        self.usage.split_once('(').map_or(self.usage, |(name, _)| name)
    }
}

const fn function(usage: &'static str, arguments: (usize, usize), help: &'static str, check: Check) -> Function {
    Function { usage, help, arguments, check }
}

const MANY: (usize, usize) = (1, usize::MAX);

pub static FUNCTIONS: [Function; 18] = [
    function("tag('Name')", (1, 1), "Any tag of the game, as text", |args, _, span| match &args[0].op {
        Op::Text(name) => Ok(Node::new(Op::Tag(name.clone()), Vec::new(), Type::Text, span)),
        _ => Err(Problem::at(&args[0].span, "a tag's name goes in single quotes: tag('Annotator')")),
    }),
    function(
        "squares('d4 a1-h2')",
        (1, 1),
        "The set of these squares and rectangles, or of a column's square",
        |mut args, _, span| squares(args.remove(0), span),
    ),
    function("relative('h7')", (1, 1), "The same, mirrored by rank when Black moves", |mut args, _, span| {
        let arg = args.remove(0);
        let set = if arg.kind == Type::Unsigned { arg } else { squares(arg, span)? };
        Ok(Node::new(Op::Relative, vec![set], Type::Unsigned, span))
    }),
    function(
        "attacks(SET)",
        (1, 1),
        "The squares that the pieces on a set attack or defend",
        |mut args, after, span| {
            expect_whole(&args[0])?;
            Ok(Node::new(Op::Attacks { after }, vec![cast(args.remove(0), Type::Unsigned)], Type::Unsigned, span))
        },
    ),
    function("bit_count(SET)", (1, 1), "How many squares a set has", |args, _, span| {
        expect_whole(&args[0]).map(|()| Node::new(Op::BitCount, args, Type::Int, span))
    }),
    function(
        "after(X)",
        (1, 1),
        "X in the position that the move leaves, still from the mover's side",
        |mut args, _, span| Ok(Node { span: span.clone(), ..args.remove(0) }),
    ),
    function("prev(X, N)", (1, 2), "X one ply earlier, or N; null outside the game", |args, _, span| {
        shift(args, -1, span)
    }),
    function(
        "next(X, N)",
        (1, 2),
        "X one ply later, or N; at an odd distance, from the opponent's side",
        |args, _, span| shift(args, 1, span),
    ),
    function(
        "holds(X, N)",
        (2, 2),
        "Whether X holds at this turn and at the mover's next N - 1",
        |mut args, _, span| {
            let turns = constant(&args.remove(1), 1, MAX_PLIES as i64)?;
            expect(&args[0], Type::Bool).map(|()| Node::new(Op::Holds(turns as u32), args, Type::Bool, span))
        },
    ),
    function("ever(X)", (1, 1), "Whether any ply of the game has X; never null", |args, _, span| {
        expect(&args[0], Type::Bool).map(|()| Node::new(Op::Ever, args, Type::Bool, span))
    }),
    function("so_far(X)", (1, 1), "How many plies up to and including this one have X", |args, _, span| {
        expect(&args[0], Type::Bool).map(|()| Node::new(Op::SoFar, args, Type::Int, span))
    }),
    function("abs(X)", (1, 1), "X without its sign", |args, _, span| {
        let kind = args[0].kind;
        expect_number(&args[0]).map(|()| Node::new(Op::Abs, args, kind, span))
    }),
    function("floor(X)", (1, 1), "X rounded down", |mut args, _, span| {
        expect_number(&args[0])?;
        Ok(match args[0].kind {
            Type::Decimal(_) => Node::new(Op::Floor, args, Type::Decimal(0), span),
            _ => Node::new(Op::Floor, vec![cast(args.remove(0), Type::Float)], Type::Float, span),
        })
    }),
    function(
        "round(X, N)",
        (1, 2),
        "X rounded to a whole number, or to N places; halves go away from zero",
        |mut args, _, span| {
            let places = if args.len() == 2 { constant(&args.remove(1), -18, 18)? as i32 } else { 0 };
            expect_number(&args[0])?;
            let kind = match args[0].kind {
                Type::Decimal(scale) => Type::Decimal(scale.min(places.max(0) as u32)),
                kind => kind,
            };
            Ok(Node::new(Op::Round(places), args, kind, span))
        },
    ),
    function("least(X, ...)", MANY, "The smallest that is not null", |args, _, span| {
        unify(args).map(|(args, kind)| Node::new(Op::Extreme(Ordering::Less), args, kind, span))
    }),
    function("greatest(X, ...)", MANY, "The largest that is not null", |args, _, span| {
        unify(args).map(|(args, kind)| Node::new(Op::Extreme(Ordering::Greater), args, kind, span))
    }),
    function("coalesce(X, ...)", MANY, "The first that is not null", |args, _, span| {
        unify(args).map(|(args, kind)| Node::new(Op::Coalesce, args, kind, span))
    }),
    function("nullif(X, Y)", (2, 2), "X, or null where it equals Y", |mut args, _, span| {
        let subject = args[0].clone();
        // Any divisor may be guarded by `nullif(X, 0)`, even one that is never 0.
        if subject.kind.is_number() {
            args[0].values = Values::Any;
        }
        case(vec![compare(Comparison::Equal, args, span)?, Node::value(None, Type::Null, span), subject], span)
    }),
];

/// The function of this name, if it takes this many arguments.
pub(super) fn find(name: &str, count: usize, span: &Range<usize>) -> Result<&'static Function, Problem> {
    let Some(function) = FUNCTIONS.iter().find(|function| function.name() == name) else {
        let advice = match (name, nearest(name, FUNCTIONS.iter().map(Function::name))) {
            ("avg" | "mean" | "sum" | "count", _) => {
                "an expression sees one ply; --mean averages it over them".to_owned()
            }
            ("min" | "max", _) => "write `least` or `greatest`".to_owned(),
            ("lag" | "lead", _) => "write `prev` or `next`".to_owned(),
            (_, Some(meant)) => format!("did you mean `{meant}`?"),
            (_, None) => "`chessland count --help` lists the functions".to_owned(),
        };
        return Err(Problem::at(&(span.start..span.start), format!("there is no function `{name}`; {advice}")));
    };
    if count < function.arguments.0 || count > function.arguments.1 {
        return Err(Problem::at(span, format!("`{name}` is written {}", function.usage)));
    }
    Ok(function)
}

fn constant(node: &Node, least: i64, most: i64) -> Result<i64, Problem> {
    match (&node.op, node.kind) {
        (Op::Value(Some(value)), Type::Int) if (least..=most).contains(value) => Ok(*value),
        _ => Err(Problem::at(&node.span, format!("this must be a whole number from {least} to {most}"))),
    }
}

fn shift(mut args: Vec<Node>, direction: i32, span: &Range<usize>) -> Result<Node, Problem> {
    let distance = if args.len() == 2 { constant(&args.remove(1), 0, MAX_PLIES as i64)? as i32 } else { 1 };
    let (kind, values) = (args[0].kind, args[0].values);
    Ok(Node { values, ..Node::new(Op::Shift(direction * distance), args, kind, span) })
}

fn squares(arg: Node, span: &Range<usize>) -> Result<Node, Problem> {
    expect(&arg, Type::Text)?;
    if let Op::Text(text) = &arg.op {
        let problem = |word| format!("{word:?} is neither a square such as d4 nor a rectangle such as a1-h2");
        let set = values::squares(text).map_err(|word| Problem::at(&arg.span, problem(word)))?;
        return Ok(Node::value(Some(set as i64), Type::Unsigned, span));
    } else if !matches!(arg.values, Values::Any | Values::Square | Values::Piece) {
        return Err(Problem::at(&arg.span, "this is never a square: `origin` and `target` are"));
    }
    Ok(Node::new(Op::Squares, vec![arg], Type::Unsigned, span))
}
