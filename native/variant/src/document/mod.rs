//! Holds one parsed row. Every input is loaded into this form, and every output is made from it.
//!
//! `from_json` and `from_binary` fill a [`Document`], with `number` to choose the types of JSON
//! numbers and `keys` to intern object keys. An [`Encoder`] writes the document, or a part of it,
//! as Variant bytes.

mod encode;
mod from_binary;
mod from_json;
mod keys;
mod number;

pub use encode::Encoder;
pub use keys::KeyId;
use keys::KeyTable;

use crate::binary::encode::{self as write, Header};
use crate::limits::{MAX_DEPTH, MAX_VALUE_BYTES};
use crate::memory::{LARGE_BYTES, check_room, reserve};
use crate::{Error, Result, Scalar};

/// What to do when an object has a key twice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DuplicateKeys {
    #[default]
    Error,
    Last,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Object,
    Array,
    /// A field that a later one with the same key replaced.
    Dropped,
}

/// A value in the document. Nodes are stored depth first.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    /// The key, if the parent is an object.
    pub key: KeyId,
    /// Where the node's first scalar is in `Document::scalars`.
    start: u32,
    /// The length of the node's encoding.
    size: u32,
    /// The index of the first node after this one and all its descendants.
    next: u32,
}

impl Node {
    /// The length of its encoding.
    pub fn size(&self) -> usize {
        self.size as usize
    }
}

/// A row under construction, or ready to be read. It is reused from row to row.
///
/// # Examples
///
/// ```
/// use varve_variant::binary::KeyOrder;
/// use varve_variant::document::{Document, DuplicateKeys, Encoder};
/// use varve_variant::text::{Locale, write_json};
///
/// let mut document = Document::new(DuplicateKeys::Error);
/// document.start_row();
/// document.push_json(br#"{"b":1,"a":[null]}"#)?;
/// document.finish_row()?;
///
/// let (mut metadata, mut value) = (Vec::new(), Vec::new());
/// document.write_metadata(&mut metadata);
/// Encoder::new(KeyOrder::Utf8).write(&document, Document::ROOT, &mut value);
///
/// let mut json = Vec::new();
/// write_json(&mut json, &metadata, &value, &Locale::default())?;
/// assert_eq!(json, br#"{"a":[null],"b":1}"#);
/// # Ok::<(), varve_variant::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Document {
    /// Whether the keys of a row that is loaded from bytes keep their ids. What is written of the
    /// row then goes with its own metadata, and not with [`Self::write_metadata`].
    pub keeps_field_ids: bool,
    keys: KeyTable,
    nodes: Vec<Node>,
    /// The encoding of every scalar, in the order of the nodes.
    scalars: Vec<u8>,
    open: Vec<u32>,
    next_key: KeyId,
    objects_closed: u64,
    duplicates: DuplicateKeys,
    has_time_or_nanos: bool,
    json_scratch: Vec<u8>,
    keys_by_field_id: Vec<KeyId>,
}

impl Document {
    pub const ROOT: usize = 0;

    pub fn new(duplicates: DuplicateKeys) -> Self {
        Self { duplicates, ..Self::default() }
    }

    /// Gives a key a small id that never changes. Call it before the first row.
    pub fn pin_key(&mut self, name: &str) -> KeyId {
        self.keys.pin(name.as_bytes())
    }

    pub fn start_row(&mut self) {
        self.keys.start_row();
        self.nodes.clear();
        self.scalars.clear();
        self.open.clear();
        self.has_time_or_nanos = false;
    }

    /// Checks the size limits that apply to the row as a whole.
    pub fn finish_row(&self) -> Result<()> {
        let (names, ends) = self.keys.row_dictionary();
        if self.scalars.len().max(names.len() + 4 * ends.len() + 9) > MAX_VALUE_BYTES {
            return Err(Error::TooLarge);
        }
        Ok(())
    }

    /// Sets the key of the next value.
    #[inline(always)]
    pub fn key(&mut self, name: &[u8]) {
        self.next_key = self.keys.add_to_row(name);
    }

    #[inline(always)]
    pub fn push(&mut self, scalar: Scalar<'_>) -> Result<()> {
        if let Scalar::String(bytes) | Scalar::Binary(bytes) = scalar {
            self.check_fits(bytes.len())?;
        }
        self.has_time_or_nanos |= scalar.is_time_or_nanos();
        let start = self.scalars.len();
        write::scalar(&mut self.scalars, scalar);
        self.end_scalar(start)
    }

    /// Fails if a scalar of `len` bytes would make the value too large, before the scalar is
    /// copied.
    #[inline(always)]
    fn check_fits(&self, len: usize) -> Result<()> {
        if self.scalars.len() + len > MAX_VALUE_BYTES { Err(Error::TooLarge) } else { Ok(()) }
    }

    /// Adds a node, and fails if there is no memory for it. Nodes can take ten times the bytes of
    /// their JSON, which the check before the row can't foresee.
    #[inline(always)]
    fn add_node(&mut self, node: Node) -> Result<()> {
        if self.nodes.len() == self.nodes.capacity() {
            self.grow_nodes()?;
        }
        self.nodes.push(node);
        Ok(())
    }

    #[cold]
    fn grow_nodes(&mut self) -> Result<()> {
        let more = 64 + self.nodes.len() / 4;
        reserve(&mut self.nodes, more)?;
        // Shredding these nodes will take about as much memory again, so fail now if that is not
        // there.
        check_room(self.nodes.capacity() * size_of::<Node>())
    }

    /// Frees the buffers if a large row has grown them.
    pub fn shrink(&mut self) {
        if self.scalars.capacity() + self.nodes.capacity() * size_of::<Node>() > LARGE_BYTES {
            (self.scalars, self.nodes) = (Vec::new(), Vec::new());
        }
    }

    #[inline(always)]
    fn end_scalar(&mut self, start: usize) -> Result<()> {
        if self.scalars.len() + self.nodes.len() > MAX_VALUE_BYTES {
            return Err(Error::TooLarge);
        }
        self.add_node(Node {
            kind: Kind::Scalar,
            key: self.next_key,
            start: start as u32,
            size: (self.scalars.len() - start) as u32,
            next: self.nodes.len() as u32 + 1,
        })
    }

    /// Starts an object or an array.
    #[inline(always)]
    pub fn open(&mut self, kind: Kind) -> Result<()> {
        if self.open.len() == MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        if self.nodes.len() > MAX_VALUE_BYTES / 4 {
            return Err(Error::TooLarge);
        }
        self.open.push(self.nodes.len() as u32);
        self.add_node(Node {
            kind,
            key: self.next_key,
            start: self.scalars.len() as u32,
            size: 0,
            next: 0,
        })
    }

    /// Ends the innermost object or array.
    #[inline]
    pub fn close(&mut self) -> Result<()> {
        let Some(index) = self.open.pop().map(|index| index as usize) else {
            return Ok(());
        };
        let is_object = self.nodes[index].kind == Kind::Object;
        self.nodes[index].next = self.nodes.len() as u32;
        self.objects_closed += 1;
        let (mut count, mut data_len, mut max_id) = (0, 0, 0);
        let mut child = index + 1;
        while let Some(&node) = self.nodes.get(child) {
            count += 1;
            data_len += node.size as usize;
            if is_object {
                max_id = max_id.max(self.keys.prefix_and_field_id(node.key).1);
                if let Some(earlier) = self.keys.claim(node.key, self.objects_closed, child as u32)
                {
                    count -= 1;
                    data_len -= self.drop_duplicate(earlier as usize)?;
                }
            }
            child = node.next as usize;
        }
        let header = if is_object {
            Header::object(count, data_len, max_id as usize)
        } else {
            Header::array(count, data_len)
        };
        if header.encoded_len() > MAX_VALUE_BYTES {
            return Err(Error::TooLarge);
        }
        self.nodes[index].size = header.encoded_len() as u32;
        Ok(())
    }

    #[cold]
    fn drop_duplicate(&mut self, index: usize) -> Result<usize> {
        let node = &mut self.nodes[index];
        if self.duplicates == DuplicateKeys::Error {
            let name = String::from_utf8_lossy(self.keys.name(node.key));
            return Err(Error::DuplicateKey(crate::text::abbreviate(&name).into()));
        }
        node.kind = Kind::Dropped;
        Ok(node.size as usize)
    }

    /// The kind of the innermost object or array that is not closed yet.
    #[inline(always)]
    fn innermost(&self) -> Option<Kind> {
        self.open.last().map(|index| self.nodes[*index as usize].kind)
    }

    #[inline(always)]
    pub fn node(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    /// The fields or elements of a node, each with its index.
    #[inline(always)]
    pub fn children(&self, index: usize) -> impl Iterator<Item = (usize, &Node)> + Clone {
        let nodes = &self.nodes[..self.nodes[index].next as usize];
        let mut next = index + 1;
        std::iter::from_fn(move || {
            loop {
                let (index, node) = (next, nodes.get(next)?);
                next = node.next as usize;
                if node.kind != Kind::Dropped {
                    return Some((index, node));
                }
            }
        })
    }

    /// The encoding of a scalar node.
    #[inline(always)]
    pub fn scalar_bytes(&self, node: &Node) -> &[u8] {
        &self.scalars[node.start as usize..][..node.size as usize]
    }

    /// Returns a slice that starts with a scalar node's encoding. It runs on past the scalar, so
    /// that callers can load a fixed number of bytes.
    #[inline(always)]
    pub fn scalar_onward(&self, node: &Node) -> &[u8] {
        &self.scalars[node.start as usize..]
    }

    pub fn key_name(&self, key: KeyId) -> &[u8] {
        self.keys.name(key)
    }

    pub fn has_time_or_nanos(&self) -> bool {
        self.has_time_or_nanos
    }

    pub fn write_metadata(&self, out: &mut Vec<u8>) {
        let (names, ends) = self.keys.row_dictionary();
        write::metadata(out, names, ends);
    }
}
