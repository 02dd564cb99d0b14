//! One XML document as a flat tree. No DTD is read and no entity is ever fetched.

use std::ops::Range;

use memchr::memmem;
use quick_xml::{Reader, events::Event};

use super::Fault;
use crate::import::limits::ELEMENT_DEPTH;

const MALFORMED: Fault = "malformed XML";

/// Elements that begin or end between words. Others, such as `<sub>`, can stand within one.
const BLOCKS: [&str; 9] = ["p", "claim-text", "li", "br", "heading", "entry", "PARA", "CLMSTEP", "H"];
/// ISO 8879's names for α to ω, less their `gr`. XML 2.5 uses them, and HTML does not.
const GREEK: [&str; 25] = [
    "a", "b", "g", "d", "e", "z", "ee", "th", "i", "k", "l", "m", "n", "x", "o", "p", "r", "sf", "s", "t",
    "u", "ph", "kh", "ps", "oh",
];

pub(super) struct Document<'a> {
    /// In document order, so that an element's descendants follow it.
    nodes: Vec<Node<'a>>,
    text: String,
}

struct Node<'a> {
    name: &'a str,
    text: Range<usize>,
    /// One past its last descendant.
    end: usize,
}

impl<'a> Document<'a> {
    /// Reads up to the end of the first element. The element named `unread`, most of a patent's
    /// bytes, is stepped over without being parsed.
    pub fn parse(source: &'a str, unread: Option<&str>) -> Result<Self, Fault> {
        let mut document = Self { nodes: Vec::new(), text: String::new() };
        let mut open: Vec<usize> = Vec::new();
        let (mut source, mut reader) = (source, lenient(source));
        loop {
            let at = reader.buffer_position() as usize;
            match reader.read_event().map_err(|_| MALFORMED)? {
                Event::Start(start) => {
                    let name = source.get(at + 1..at + 1 + start.name().0.len()).ok_or(MALFORMED)?;
                    if Some(name) == unread {
                        let closing = format!("</{name}>");
                        let found =
                            memmem::find(&source.as_bytes()[at..], closing.as_bytes()).ok_or("cut short")?;
                        source = &source[at + found + closing.len()..];
                        reader = lenient(source);
                        continue;
                    }
                    if open.len() == ELEMENT_DEPTH {
                        return Err("elements nested past the limit");
                    }
                    open.push(document.nodes.len());
                    document.open(name);
                }
                Event::Empty(start) => {
                    document.open(source.get(at + 1..at + 1 + start.name().0.len()).ok_or(MALFORMED)?);
                    if open.is_empty() {
                        return Ok(document);
                    }
                }
                Event::End(end) => {
                    let index = open.pop().filter(|&index| document.nodes[index].name == end.name().0);
                    document.close(index.ok_or(MALFORMED)?);
                    if open.is_empty() {
                        return Ok(document);
                    }
                }
                Event::Text(text) => document.text.push_str(&text),
                Event::CData(text) => document.text.push_str(&text),
                Event::GeneralRef(name) => push_entity(&name, &mut document.text),
                Event::Eof => return Err("cut short"),
                _ => {}
            }
        }
    }

    fn open(&mut self, name: &'a str) {
        self.text.extend(BLOCKS.contains(&name).then_some(' '));
        self.nodes.push(Node { name, text: self.text.len()..self.text.len(), end: self.nodes.len() + 1 });
    }

    fn close(&mut self, index: usize) {
        (self.nodes[index].text.end, self.nodes[index].end) = (self.text.len(), self.nodes.len());
        self.text.extend(BLOCKS.contains(&self.nodes[index].name).then_some(' '));
    }

    pub fn root(&self) -> Element<'_> {
        Element { document: self, index: 0 }
    }
}

/// End tags are matched by [`Document::parse`], which may resume in the middle of a document.
fn lenient(source: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(source);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
    reader
}

/// An entity that is not a known character is left as written.
fn push_entity(name: &str, text: &mut String) {
    let letter = name.strip_suffix("gr").and_then(|letter| {
        let place = GREEK.iter().position(|known| known.eq_ignore_ascii_case(letter))?;
        let alpha = if letter.starts_with(char::is_uppercase) { 'Α' } else { 'α' };
        char::from_u32(u32::from(alpha) + place as u32)
    });
    match letter {
        Some(letter) => text.push(letter),
        None => text.push_str(&html_escape::decode_html_entities(&format!("&{name};"))),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    document: &'a Document<'a>,
    index: usize,
}

impl<'a> Element<'a> {
    /// The descendants with any of these names, in document order.
    pub fn all(self, names: &[&str]) -> impl Iterator<Item = Self> {
        let (document, nodes) = (self.document, &self.document.nodes);
        (self.index + 1..nodes[self.index].end)
            .filter(move |&index| names.contains(&nodes[index].name))
            .map(move |index| Self { document, index })
    }

    /// The same, each with the value that `table` gives its name.
    pub fn all_among<T: Copy>(self, table: &[(&str, T)]) -> impl Iterator<Item = (Self, T)> {
        let (document, nodes) = (self.document, &self.document.nodes);
        (self.index + 1..nodes[self.index].end).filter_map(move |index| {
            let (_, value) = table.iter().find(|(name, _)| *name == nodes[index].name)?;
            Some((Self { document, index }, *value))
        })
    }

    pub fn children(self, name: &str) -> impl Iterator<Item = Self> {
        let (document, nodes) = (self.document, &self.document.nodes);
        let within = move |index: usize| (index < nodes[self.index].end).then_some(index);
        std::iter::successors(within(self.index + 1), move |&index| within(nodes[index].end))
            .filter(move |&index| nodes[index].name == name)
            .map(move |index| Self { document, index })
    }

    /// The first descendant named `path[0]`, its first named `path[1]`, and so on.
    pub fn find(self, path: &[&str]) -> Option<Self> {
        path.iter().try_fold(self, |element, &name| element.all(&[name]).next())
    }

    /// All the text within what [`Self::find`] finds, or nothing.
    pub fn text(self, path: &[&str]) -> &'a str {
        self.find(path).map_or("", |found| &self.document.text[self.document.nodes[found.index].text.clone()])
    }
}
