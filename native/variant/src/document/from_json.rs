use jiter::{Jiter, JiterError, Peek};

use super::{Document, Kind, number};
use crate::limits::{MAX_KEY_BYTES, MAX_NUMBER_BYTES};
use crate::{Error, Result, Scalar};

impl From<JiterError> for Error {
    #[cold]
    fn from(error: JiterError) -> Self {
        Self::Json { offset: error.index, cause: error.error_type.to_string().into() }
    }
}

impl Document {
    /// Adds the one JSON value that `text` holds, with numbers typed as Spark's `parse_json`
    /// types them.
    pub fn push_json(&mut self, text: &[u8]) -> Result<()> {
        let mut parser = Jiter::with_tape(text, std::mem::take(&mut self.json_scratch));
        self.parse(&mut parser)?;
        parser.finish()?;
        self.json_scratch = parser.into_tape();
        Ok(())
    }

    fn parse(&mut self, parser: &mut Jiter<'_>) -> Result<()> {
        let outer_depth = self.open.len();
        let mut peek = parser.peek()?;
        loop {
            match peek {
                Peek::String => self.push(Scalar::String(parser.known_str()?.as_bytes()))?,
                Peek::Object => {
                    self.open(Kind::Object)?;
                    if let Some(key) = parser.known_object()? {
                        self.key(within(key.as_bytes(), MAX_KEY_BYTES, "key")?);
                        peek = parser.peek()?;
                        continue;
                    }
                    self.close()?;
                }
                Peek::Array => {
                    self.open(Kind::Array)?;
                    if let Some(first) = parser.known_array()? {
                        peek = first;
                        continue;
                    }
                    self.close()?;
                }
                Peek::True | Peek::False => self.push(Scalar::Boolean(parser.known_bool(peek)?))?,
                Peek::Null => {
                    parser.known_null()?;
                    self.push(Scalar::Null)?;
                }
                _ => self.push(number::parse(within(
                    parser.known_number_bytes(peek)?,
                    MAX_NUMBER_BYTES,
                    "number",
                )?))?,
            }
            peek = loop {
                if self.open.len() == outer_depth {
                    return Ok(());
                }
                if self.innermost() == Some(Kind::Object) {
                    if let Some(key) = parser.next_key()? {
                        self.key(within(key.as_bytes(), MAX_KEY_BYTES, "key")?);
                        break parser.peek()?;
                    }
                } else if let Some(next) = parser.array_step()? {
                    break next;
                }
                self.close()?;
            };
        }
    }
}

#[inline(always)]
fn within<'a>(token: &'a [u8], limit: usize, what: &str) -> Result<&'a [u8]> {
    if token.len() > limit {
        return Err(Error::value(format!("a {what} is longer than the limit of {limit} bytes")));
    }
    Ok(token)
}
