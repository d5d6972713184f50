//! Writes a document, or a part of one, as Variant bytes.

use super::{Document, KeyId, Kind, Node};
use crate::binary::KeyOrder;
use crate::binary::encode::{Header, SmallHeader};
use crate::copy::append_first;

#[derive(Debug, Clone, Copy)]
struct Field {
    prefix: u64,
    key: KeyId,
    id: u32,
    offset: u32,
}

/// Writes nodes of a [`Document`] as Variant values. Values stay in document order, and only
/// the table of an object is sorted, so each byte is written once.
#[derive(Debug, Default)]
pub struct Encoder {
    order: KeyOrder,
    fields: Vec<Field>,
}

impl Encoder {
    pub fn new(order: KeyOrder) -> Self {
        Self { order, fields: Vec::new() }
    }

    pub fn write(&mut self, document: &Document, index: usize, out: &mut Vec<u8>) {
        let root = document.node(index);
        if root.kind == Kind::Scalar {
            return out.extend_from_slice(document.scalar_bytes(root));
        }
        out.reserve(root.size as usize);
        let start_of = |index: usize| {
            document.nodes.get(index).map_or(document.scalars.len(), |node| node.start as usize)
        };
        let end = root.next as usize;
        let mut copied = root.start as usize;
        let mut at = index;
        while at < end {
            let node = document.node(at);
            if node.kind != Kind::Scalar {
                append_first(out, &document.scalars[copied..], node.start as usize - copied);
                copied = node.start as usize;
                let children = document.children(at).map(|(_, child)| child);
                match node.kind {
                    Kind::Object => self.object_header(document, children, out),
                    Kind::Array => array_header(children, out),
                    _ => {
                        at = node.next as usize;
                        copied = start_of(at);
                        continue;
                    }
                }
            }
            at += 1;
        }
        out.extend_from_slice(&document.scalars[copied..start_of(end)]);
    }

    /// Writes an object that has only the given fields of one in the document.
    pub fn write_object(&mut self, document: &Document, fields: &[usize], out: &mut Vec<u8>) {
        self.object_header(document, fields.iter().map(|index| document.node(*index)), out);
        fields.iter().for_each(|index| self.write(document, *index, out));
    }

    #[inline(always)]
    fn object_header<'a>(
        &mut self,
        document: &Document,
        children: impl Iterator<Item = &'a Node> + Clone,
        out: &mut Vec<u8>,
    ) {
        if small_object_header(document, children.clone(), self.order, out).is_none() {
            self.any_object_header(document, children, out);
        }
    }

    #[inline(never)]
    fn any_object_header<'a>(
        &mut self,
        document: &Document,
        children: impl Iterator<Item = &'a Node>,
        out: &mut Vec<u8>,
    ) {
        let (mut offset, mut max_id) = (0, 0);
        self.fields.clear();
        for child in children {
            let (prefix, id) = document.keys.prefix_and_field_id(child.key);
            self.fields.push(Field { prefix, key: child.key, id, offset });
            offset += child.size;
            max_id = max_id.max(id);
        }
        let by_name = |a: &Field, b: &Field| {
            self.order.compare(document.key_name(a.key), document.key_name(b.key))
        };
        match self.order {
            KeyOrder::Utf8 => self
                .fields
                .sort_unstable_by(|a, b| a.prefix.cmp(&b.prefix).then_with(|| by_name(a, b))),
            KeyOrder::Utf16 => self.fields.sort_unstable_by(by_name),
        }
        Header::object(self.fields.len(), offset as usize, max_id as usize).write(
            out,
            self.fields.iter().map(|field| field.id as usize),
            self.fields.iter().map(|field| field.offset as usize),
        );
    }
}

/// Writes the header of an object with a few fields. They are sorted by counting the smaller keys,
/// which has no branch to mispredict. Returns `None`, with nothing written, if the object is too
/// large or two keys have the same first eight bytes.
#[inline(always)]
fn small_object_header<'a>(
    document: &Document,
    children: impl Iterator<Item = &'a Node>,
    order: KeyOrder,
    out: &mut Vec<u8>,
) -> Option<()> {
    const SMALL: usize = SmallHeader::MAX_FIELDS;
    let (mut prefixes, mut places) = ([0; SMALL], [(0, 0); SMALL]);
    let (mut count, mut data_len) = (0, 0u16);
    for child in children {
        let (prefix, id) = document.keys.prefix_and_field_id(child.key);
        // The two orders agree about ASCII.
        let sorts_as_bytes = order == KeyOrder::Utf8 || prefix & 0x8080_8080_8080_8080 == 0;
        *prefixes.get_mut(count).filter(|_| sorts_as_bytes)? = prefix;
        places[count] = (u8::try_from(id).ok()?, data_len);
        data_len = data_len.checked_add(child.size.try_into().ok()?)?;
        count += 1;
    }
    let mut header = SmallHeader::new(count, data_len);
    let mut taken = 0u32;
    for (prefix, (id, offset)) in prefixes[..count].iter().zip(places) {
        let rank = prefixes[..count].iter().filter(|other| *other < prefix).count();
        header.set(rank, id, offset);
        taken |= 1 << rank;
    }
    (taken + 1 == 1 << count).then(|| header.write(out))
}

fn array_header<'a>(children: impl Iterator<Item = &'a Node> + Clone, out: &mut Vec<u8>) {
    let sizes = children.map(|child| child.size as usize);
    let (count, data_len) =
        sizes.clone().fold((0, 0), |(count, sum), size| (count + 1, sum + size));
    let offsets = sizes.scan(0, |end, size| Some(std::mem::replace(end, *end + size)));
    Header::array(count, data_len).write(out, std::iter::empty(), offsets);
}
