//! The columns and functions, as `--help` and the manual list them.

use std::fmt::Write;

use crate::ask::{FUNCTIONS, MAX_DEPTH, MAX_LENGTH, Type, columns};

const OPERATORS: &str =
    "and or not, = != < <= > >=, between, in, like, ilike, is [not] null, + - * / // %, & | ~, case";

pub(super) fn help(examples: &str) -> String {
    let mut text = format!(
        "{examples}\n\nA row is a move and the position before it, from the mover's side. What is not known is null.\n"
    );
    for group in columns().chunk_by(|one, other| one.group == other.group) {
        let _ = writeln!(text, "\n{}:", group[0].group);
        for column in group {
            let _ = writeln!(text, "  {:<21} {}", column.name, column.help);
        }
    }
    text.push_str("\nFunctions:\n");
    for function in &FUNCTIONS {
        let _ = writeln!(text, "  {:<21} {}", function.usage, function.help);
    }
    let _ = write!(text, "\nAs in DuckDB: {OPERATORS}. `light` and `dark` are sets.\n");
    let _ = write!(text, "An expression may have {MAX_LENGTH} bytes, and nest {MAX_DEPTH} deep.");
    text
}

pub(super) fn markdown() -> String {
    let mut text = String::from(
        "# Columns and functions\n\nThese are what [a question](ask.md) can use. A row is a move and the position before it, \
         seen from the mover's side.\nWhat is not known is null. `chessland questions --reference` prints this page.\n",
    );
    for group in columns().chunk_by(|one, other| one.group == other.group) {
        let _ = writeln!(text, "\n## {}\n\n| Column | Type | Holds |\n|---|---|---|", group[0].group);
        for column in group {
            let kind = match column.kind {
                Type::Null | Type::Bool => "boolean",
                Type::Int => "int64",
                Type::Unsigned => "uint64",
                Type::Decimal(_) | Type::Float => "double",
                Type::Text => "text",
            };
            let _ = writeln!(text, "| `{}` | {kind} | {} |", column.name, column.help);
        }
    }
    text.push_str("\n## Functions\n\n| Function | Gives |\n|---|---|\n");
    for function in &FUNCTIONS {
        let _ = writeln!(text, "| `{}` | {} |", function.usage, function.help);
    }
    let _ = writeln!(text, "\nThe operators are DuckDB's: `{OPERATORS}`. `light` and `dark` are sets.");
    text
}
