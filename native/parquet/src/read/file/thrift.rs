//! Enough of Thrift's compact protocol for page headers, and to check a footer's bytes before the
//! `parquet` crate acts on them.

/// This exceeds the depth of the structs in a schema element, with room to spare.
const MAX_THRIFT_DEPTH: usize = 16;

pub struct Thrift<'a>(pub &'a [u8]);

impl Thrift<'_> {
    pub const TRUE: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const I32: u8 = 5;
    pub const STRUCT: u8 = 12;

    fn unsigned(&mut self) -> Option<u64> {
        let len = self.0.iter().take(10).position(|byte| *byte < 0x80)? + 1;
        Some(
            self.0.split_off(..len)?.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)),
        )
    }

    pub fn signed(&mut self) -> Option<i64> {
        self.unsigned().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// The next field's type, which is zero at the end of a struct.
    pub fn field(&mut self, id: &mut i64) -> Option<u8> {
        let header = *self.0.split_off_first()?;
        *id = if header >> 4 == 0 && header != 0 {
            self.signed()?
        } else {
            id.wrapping_add((header >> 4).into())
        };
        Some(header & 0xf)
    }

    /// Goes to the value of a field of the struct that starts here.
    pub fn find_field(&mut self, wanted: i64) -> Option<&mut Self> {
        let mut id = 0;
        loop {
            let kind = self.field(&mut id).filter(|kind| *kind != 0)?;
            if id == wanted {
                return Some(self);
            }
            self.skip(kind, 0)?;
        }
    }

    /// Reads a list's header, and returns the type and the number of its elements.
    pub fn list(&mut self) -> Option<(u8, u64)> {
        let header = *self.0.split_off_first()?;
        Some((
            header & 0xf,
            if header >> 4 == 15 { self.unsigned()? } else { (header >> 4).into() },
        ))
    }

    pub fn skip(&mut self, kind: u8, depth: usize) -> Option<()> {
        let len = match kind {
            _ if depth > MAX_THRIFT_DEPTH => return None,
            Self::TRUE | Self::FALSE => 0,
            3 => 1,
            4..=6 => self.unsigned().map(|_| 0)?,
            7 => 8,
            8 => self.unsigned()?.try_into().ok()?,
            9 | 10 => {
                let (element, count) = self.list()?;
                // In a list, a boolean has a byte of its own.
                return (0..count).try_for_each(|_| self.skip(element.max(3), depth + 1));
            }
            Self::STRUCT => {
                while let kind @ 1.. = self.field(&mut 0)? {
                    self.skip(kind, depth + 1)?;
                }
                0
            }
            _ => return None,
        };
        self.0.split_off(..len).map(drop)
    }
}
