//! Bounds what a shader can cost the compilers and the GPU.

use naga::{Block, Module, Statement};
use wesl::syntax::{self, CompoundStatement, Spanned};

use crate::link::blocks_of;

const MAX_SOURCE_BYTES: usize = 128 << 10;
const MAX_NESTING: usize = 100;
/// With each call counted as its function's body, as drivers inline them all.
const MAX_EXPRESSIONS: u64 = 100_000;
const MAX_TYPE_BYTES: u32 = 16 << 10;

/// Refuses text that would overflow a compiler's stack, and gives the offset of the cause.
/// `total` is the length of all the shader's files so far.
pub(crate) fn check_text(text: &str, total: usize) -> Result<(), (usize, String)> {
    if total > MAX_SOURCE_BYTES {
        return Err((
            0,
            format!(
                "a shader and its imports can have at most {} KiB",
                MAX_SOURCE_BYTES >> 10
            ),
        ));
    }
    // For each open bracket, the operators that have followed one another inside it.
    let (mut chains, mut comments, mut at) = (vec![0], 0, 0);
    while let Some(rest) = text.as_bytes().get(at..).filter(|it| !it.is_empty()) {
        let (last, mut length) = (chains.len() - 1, 1);
        match rest {
            [b'/', b'*', ..] => (comments, length) = (comments + 1, 2),
            [b'*', b'/', ..] if comments > 0 => (comments, length) = (comments - 1, 2),
            _ if comments > 0 => {}
            [b'/', b'/', ..] => length = rest.iter().take_while(|it| !b"\n\r".contains(it)).count(),
            [b'(' | b'[' | b'{', ..] => chains.push(1),
            [b')', ..] if last > 0 => drop(chains.pop()),
            [closing @ (b']' | b'}'), after @ ..] if last > 0 => {
                chains.pop();
                let goes_on = *closing == b']' || after.trim_ascii_start().starts_with(b"else");
                chains[last - 1] = if goes_on { chains[last - 1] + 1 } else { 1 };
            }
            [b',' | b';', ..] => chains[last] = 1,
            [b'.', next, ..] if next.is_ascii_digit() => {}
            [operator, ..] if b"+-*/%&|^<>!~.".contains(operator) => chains[last] += 1,
            _ => {}
        }
        if chains.iter().sum::<usize>() > MAX_NESTING {
            return Err((
                at,
                format!("this nests or chains more than {MAX_NESTING} operations; split it up"),
            ));
        }
        at += length;
    }
    Ok(())
}

/// Makes every loop end once all loops together have had their turns.
pub(crate) fn guard_loops(block: &mut CompoundStatement) {
    for statement in &mut block.statements {
        let span = statement.span();
        let is_loop = matches!(
            statement.node(),
            syntax::Statement::Loop(_) | syntax::Statement::For(_) | syntax::Statement::While(_)
        );
        let mut blocks = blocks_of(statement);
        blocks.iter_mut().for_each(|it| guard_loops(it));
        if is_loop {
            let guard = "if tenon_is_spent() { break; }"
                .parse()
                .expect("it is valid");
            blocks[0].statements.insert(0, Spanned::new(guard, span));
        }
    }
}

/// The module must be valid.
pub(crate) fn check_module(module: &Module) -> Result<(), String> {
    if (module.types.iter()).any(|(_, it)| it.inner.size(module.to_ctx()) > MAX_TYPE_BYTES) {
        return Err(format!(
            "an array or a struct can have at most {} KiB",
            MAX_TYPE_BYTES >> 10
        ));
    }
    // A function comes after those that it calls.
    let mut sizes = Vec::new();
    for (_, function) in module.functions.iter() {
        let size = function.expressions.len() as u64 + 1 + size_of_calls(&function.body, &sizes);
        if size > MAX_EXPRESSIONS {
            let name = function.name.as_deref().unwrap_or_default();
            return Err(format!(
                "`{name}` comes to more than {MAX_EXPRESSIONS} operations with all that it calls"
            ));
        }
        sizes.push(size);
    }
    Ok(())
}

fn size_of_calls(block: &Block, sizes: &[u64]) -> u64 {
    let inner = |block| size_of_calls(block, sizes);
    let each = block.iter().map(|statement| match statement {
        Statement::Call { function, .. } => sizes[function.index()],
        Statement::Block(block) => inner(block),
        Statement::If { accept, reject, .. } => inner(accept) + inner(reject),
        Statement::Loop {
            body, continuing, ..
        } => inner(body) + inner(continuing),
        Statement::Switch { cases, .. } => cases.iter().map(|it| inner(&it.body)).sum(),
        _ => 0,
    });
    each.sum()
}
