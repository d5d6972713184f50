use super::{Document, KeyId, Kind, Node};
use crate::binary::KeyOrder;
use crate::binary::encode::Header;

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
                out.extend_from_slice(&document.scalars[copied..node.start as usize]);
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
            KeyOrder::Utf8 if rank_by_prefix(&mut self.fields) => {}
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

/// Sorts a small object by counting, which has no branch to mispredict. Returns false, with
/// nothing changed, if it is large or two of its keys start alike.
#[inline(always)]
fn rank_by_prefix(fields: &mut [Field]) -> bool {
    const SMALL: usize = 16;
    if fields.len() > SMALL {
        return false;
    }
    let mut sorted = [(0, 0); SMALL];
    let mut taken = 0u32;
    for field in fields.iter() {
        let rank = fields.iter().filter(|other| other.prefix < field.prefix).count();
        sorted[rank % SMALL] = (field.id, field.offset);
        taken |= 1 << rank;
    }
    let distinct = taken.count_ones() as usize == fields.len();
    if distinct {
        fields.iter_mut().zip(sorted).for_each(|(field, place)| (field.id, field.offset) = place);
    }
    distinct
}

fn array_header<'a>(children: impl Iterator<Item = &'a Node> + Clone, out: &mut Vec<u8>) {
    let sizes = children.map(|child| child.size as usize);
    let (count, data_len) =
        sizes.clone().fold((0, 0), |(count, sum), size| (count + 1, sum + size));
    let offsets = sizes.scan(0, |end, size| Some(std::mem::replace(end, *end + size)));
    Header::array(count, data_len).write(out, std::iter::empty(), offsets);
}
