//! Edits a flat TOML file in place. Printing a parsed document would change its line endings.

use std::ops::Range;

use anyhow::Result;
use toml::{
    Spanned, Table, Value,
    de::{DeTable, DeValue},
};

/// Bytes to replace, and what with.
type Edit = (Range<usize>, String);

/// `text`, with each key in which `after` differs from `before` set, added or removed.
pub fn apply(text: &str, before: &Table, after: &Table) -> Result<String> {
    let (written, current) = (DeTable::parse(text)?.into_inner(), text.parse::<Table>()?);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut edits, mut added) = (Vec::new(), String::new());
    let keys = after.keys().chain(before.keys().filter(|key| !after.contains_key(*key)));
    for key in keys.filter(|&key| before.get(key) != after.get(key)) {
        match (written.get_key_value(key.as_str()), after.get(key)) {
            (Some((_, old)), Some(new)) => edits.extend(set(text, old, &current[key], new)),
            (Some((key, old)), None) => edits.push(remove(text, key.span().start..old.span().end)),
            (None, Some(new)) => added += &format!("{key} = {new}{newline}"),
            (None, None) => {}
        }
    }

    let mut text = text.to_owned();
    edits.sort_by_key(|(range, _)| range.start);
    edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
    let line_is_open = !text.trim_start_matches('\u{feff}').is_empty() && !text.ends_with('\n');
    Ok(text + if line_is_open && !added.is_empty() { newline } else { "" } + &added)
}

/// An array changes element by element, so that the comments between them stay.
fn set(text: &str, written: &Spanned<DeValue>, old: &Value, new: &Value) -> Vec<Edit> {
    let (DeValue::Array(items), Value::Array(old), Value::Array(new)) = (written.get_ref(), old, new) else {
        let same = old == new || old.as_integer().is_some_and(|whole| new.as_float() == Some(whole as f64));
        return Vec::from_iter((!same).then(|| (written.span(), new.to_string())));
    };
    let mut edits: Vec<_> =
        (items.iter().zip(old).zip(new)).flat_map(|((item, old), new)| set(text, item, old, new)).collect();
    for item in items.iter().skip(new.len()).map(Spanned::span) {
        match comma_after(text, item.end) {
            Some(comma) if text[item.end..comma].trim().is_empty() => {
                edits.push(remove(text, item.start..comma + 1))
            }
            comma => edits.extend(
                [item].into_iter().chain(comma.map(|at| at..at + 1)).map(|gone| (gone, String::new())),
            ),
        }
    }
    let end = items.last().map_or(written.span().start + 1, |last| last.span().end);
    let more = new.iter().enumerate().skip(items.len());
    edits.push((
        end..end,
        more.map(|(i, item)| format!("{}{item}", if i == 0 { "" } else { ", " })).collect(),
    ));
    edits
}

/// The comma that follows an array's element, past any comments.
fn comma_after(text: &str, end: usize) -> Option<usize> {
    let mut rest = text[end..].trim_start();
    while rest.starts_with('#') {
        rest = rest.split_once('\n')?.1.trim_start();
    }
    rest.starts_with(',').then(|| text.len() - rest.len())
}

/// Takes the spaces after it too, and its line if nothing else is on that.
fn remove(text: &str, range: Range<usize>) -> Edit {
    let before = text[..range.start].trim_end_matches([' ', '\t']);
    let after = text[range.end..].trim_start_matches([' ', '\t']);
    let next_line = after.strip_prefix("\r\n").or(after.strip_prefix('\n'));
    match next_line.filter(|_| before.is_empty() || before.ends_with('\n')) {
        Some(next_line) => (before.len()..text.len() - next_line.len(), String::new()),
        None => (range.start..text.len() - after.len(), String::new()),
    }
}
