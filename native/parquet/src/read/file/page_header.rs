//! Parses the Thrift header that comes before each page.

use parquet::basic::Encoding;

use super::thrift::Thrift;

const DATA_PAGE: i64 = 0;
const DICTIONARY_PAGE: i64 = 2;
const DATA_PAGE_V2: i64 = 3;

#[derive(Debug, Clone, Copy)]
pub struct PageHeader {
    /// The bytes of the header itself.
    pub len: usize,
    pub compressed_len: usize,
    pub uncompressed_len: usize,
    pub crc: Option<u32>,
    pub entries: usize,
    pub kind: PageKind,
}

#[derive(Debug, Clone, Copy)]
pub enum PageKind {
    Dictionary,
    Data(Encoding, Levels),
    /// A kind that readers are to skip.
    Other,
}

/// How a data page keeps its repetition levels and then its definition levels.
#[derive(Debug, Clone, Copy)]
pub enum Levels {
    /// Version 1 compresses them with the values, each after its length.
    Inside([Encoding; 2]),
    /// Version 2 has them before the values, with these lengths, and never compresses them.
    Before { lengths: [usize; 2], are_values_compressed: bool },
}

/// The numbers and flags of a struct, by field id.
#[derive(Default, Clone, Copy)]
struct Numbers([Option<i64>; 9]);

impl Numbers {
    /// `inner` gets each field that is a struct, and returns whether it read it.
    fn parse(
        thrift: &mut Thrift<'_>,
        mut inner: impl FnMut(i64, &mut Thrift<'_>) -> Option<bool>,
    ) -> Option<Self> {
        let (mut numbers, mut id) = (Self::default(), 0);
        while let kind @ 1.. = thrift.field(&mut id)? {
            let number = match kind {
                Thrift::TRUE | Thrift::FALSE => Some((kind == Thrift::TRUE).into()),
                Thrift::I32 => Some(thrift.signed()?),
                Thrift::STRUCT if inner(id, thrift)? => None,
                _ => thrift.skip(kind, 0).map(|()| None)?,
            };
            if let Some(slot) = numbers.0.get_mut(id as usize) {
                *slot = number;
            }
        }
        Some(numbers)
    }

    fn size(&self, id: usize) -> Option<usize> {
        self.0[id].filter(|size| (0..=i32::MAX.into()).contains(size)).map(|size| size as usize)
    }

    fn encoding(&self, id: usize) -> Option<Encoding> {
        Encoding::VARIANTS.iter().copied().find(|encoding| Some(*encoding as i64) == self.0[id])
    }
}

impl PageHeader {
    /// Returns `None` if the bytes end too soon or are not a page header.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut thrift = Thrift(bytes);
        let mut details = None;
        let outer = Numbers::parse(&mut thrift, |id, thrift| {
            let page_type = match id {
                5 => DATA_PAGE,
                7 => DICTIONARY_PAGE,
                8 => DATA_PAGE_V2,
                _ => return Some(false),
            };
            details = Some((page_type, Numbers::parse(thrift, |_, _| Some(false))?));
            Some(true)
        })?;
        let (entries, kind) = match (outer.0[1]?, details) {
            (DATA_PAGE, Some((DATA_PAGE, page))) => {
                let levels = Levels::Inside([page.encoding(4)?, page.encoding(3)?]);
                (page.size(1)?, PageKind::Data(page.encoding(2)?, levels))
            }
            (DATA_PAGE_V2, Some((DATA_PAGE_V2, page))) => {
                let levels = Levels::Before {
                    lengths: [page.size(6)?, page.size(5)?],
                    are_values_compressed: page.0[7] != Some(0),
                };
                (page.size(1)?, PageKind::Data(page.encoding(4)?, levels))
            }
            (DICTIONARY_PAGE, Some((DICTIONARY_PAGE, page))) => {
                (page.size(1)?, PageKind::Dictionary)
            }
            (DATA_PAGE | DATA_PAGE_V2 | DICTIONARY_PAGE, _) | (_, Some(_)) => return None,
            _ => (0, PageKind::Other),
        };
        Some(Self {
            len: bytes.len() - thrift.0.len(),
            uncompressed_len: outer.size(2)?,
            compressed_len: outer.size(3)?,
            crc: outer.0[4].map(|crc| crc as u32),
            entries,
            kind,
        })
    }
}
