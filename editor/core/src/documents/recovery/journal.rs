//! A journal's text: a header, then one line of JSON for each time that edits were added.
//!
//! A line holds the records that the edits changed, and the first time also what the scene's file
//! had for them. So the edits can be merged onto a file that has changed since.

use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tenon_scene::{Document, DocumentDelta, Edits, Record};
use tenon_schema::Entity;

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct JournalHeader {
    tenon_journal: u32,
    scene: Option<String>,
}

#[derive(Deserialize)]
struct JournalLine<'a> {
    #[serde(borrow)]
    saved: &'a RawValue,
    #[serde(borrow)]
    edited: &'a RawValue,
    deleted: Vec<String>,
}

/// What a recovery file holds.
pub(super) enum Contents {
    Edits(Edits),
    /// The first release wrote the whole scene, under a line with its path.
    Document(Document),
}

/// A journal of `edits` to the scene at this path, or to an untitled one.
pub(super) fn whole(scene: Option<&str>, edits: &Edits) -> io::Result<Vec<u8>> {
    let header = serde_json::to_string(&JournalHeader {
        tenon_journal: VERSION,
        scene: scene.map(Into::into),
    })?;
    Ok(format!("{header}\n{}", entry(edits)?).into())
}

/// The line that adds `edits` to a journal.
pub(super) fn entry(edits: &Edits) -> io::Result<String> {
    let line = |delta: &DocumentDelta| {
        let records = delta.iter().filter_map(|(_, record)| record);
        Record::to_line(records.map(Arc::as_ref)).map_err(io::Error::other)
    };
    let (saved, edited) = (line(&edits.before)?, line(&edits.after)?);
    let deleted = edits.after.iter().filter(|(_, record)| record.is_none());
    let deleted: Vec<_> = deleted.map(|(id, _)| id.to_string()).collect();
    let deleted = serde_json::to_string(&deleted)?;
    Ok(format!(
        "{{\"saved\": {saved}, \"edited\": {edited}, \"deleted\": {deleted}}}\n"
    ))
}

/// The scene's path, and the rest. A last line that a kill has cut short is left out.
pub(super) fn parse(bytes: &[u8]) -> io::Result<(Option<String>, Contents)> {
    let end = bytes.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
    let whole_lines = str::from_utf8(&bytes[..end]).map_err(io::Error::other)?;
    let (first, entries) = whole_lines.split_once('\n').unwrap_or((whole_lines, ""));
    if let Ok(scene) = serde_json::from_str(first) {
        let text = str::from_utf8(&bytes[first.len()..]).map_err(io::Error::other)?;
        let document = Document::from_text(text).map_err(io::Error::other)?;
        return Ok((scene, Contents::Document(document)));
    }
    let header: JournalHeader = serde_json::from_str(first)?;
    if header.tenon_journal != VERSION {
        return Err(io::Error::other("it is from a newer Tenon"));
    }
    let mut edits = Edits::default();
    let records = |json: &RawValue| Record::from_line(json.get()).map_err(io::Error::other);
    for line in entries.lines() {
        let entry: JournalLine = serde_json::from_str(line)?;
        for record in records(entry.saved)? {
            edits.before.set(record.id, Some(record));
        }
        for record in records(entry.edited)? {
            edits.after.set(record.id, Some(record));
        }
        for id in entry.deleted {
            let not_an_id = |_| io::Error::other(format!("`{id}` is no entity's id"));
            edits.after.remove(id.parse::<Entity>().map_err(not_an_id)?);
        }
    }
    Ok((header.scene, Contents::Edits(edits)))
}
