//! Parses JSON. `jiter` decodes escapes and words the errors. The common path is ours, because
//! a tokenizer has to scan and hash every key, and we can check the key that is expected next.

use jiter::{Jiter, JiterError};

use super::{Document, Kind, number};
use crate::limits::{MAX_KEY_BYTES, MAX_NUMBER_BYTES};
use crate::memory::{LARGE_BYTES, reserve};
use crate::{Error, Result, Scalar};

impl From<JiterError> for Error {
    #[cold]
    fn from(error: JiterError) -> Self {
        Self::Json { offset: error.index, cause: error.error_type.to_string().into() }
    }
}

/// Builds the error for text that stopped being valid JSON at `offset`.
#[cold]
fn invalid(text: &[u8], offset: usize) -> Error {
    let mut parser = Jiter::new(text);
    match (parser.next_skip().and_then(|()| parser.finish()), str::from_utf8(text)) {
        (_, Err(error)) => {
            Error::Json { offset: error.valid_up_to(), cause: "it is not UTF-8".into() }
        }
        _ if let Some(cause) = text.get(offset..).and_then(mistake_at) => {
            Error::Json { offset, cause: cause.into() }
        }
        (Err(error), _)
            if !matches!(error.error_type.to_string().as_str(), "recursion limit exceeded") =>
        {
            error.into()
        }
        _ => Error::Json { offset, cause: "unexpected character".into() },
    }
}

#[cold]
fn too_long(what: &str, limit: usize) -> Error {
    Error::value(format!("a {what} is longer than the limit of {limit} bytes"))
}

/// Advances `at` past white space and returns the byte there, or zero at the end of the text.
#[inline(always)]
fn peek(text: &[u8], at: &mut usize) -> u8 {
    loop {
        match text.get(*at) {
            Some(byte @ b'!'..) => return *byte,
            Some(b' ' | b'\n' | b'\r' | b'\t') => *at += 1,
            _ => return 0,
        }
    }
}

/// Returns the position of the next quote, backslash or control character.
#[inline(always)]
fn end_of_plain_text(text: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while let Some(word) = text.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*word);
        // Finds a quote, a backslash or a control character in eight bytes at once. XOR with 2
        // turns a quote into 0x20 and leaves controls below it, so one subtraction finds both.
        let low = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
        let found =
            (low | (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES)) & !word & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + text[at..].iter().take_while(|byte| !matches!(byte, ..b' ' | b'"' | b'\\')).count()
}

/// Returns the decoded length of the string that starts at `quote`, assuming that it is valid.
fn unescaped_len(text: &[u8], quote: usize) -> usize {
    let (mut at, mut len) = (quote + 1, 0);
    loop {
        let end = end_of_plain_text(text, at);
        len += end - at;
        let (taken, added) = match text.get(end..).unwrap_or_default() {
            [b'\\', b'u', digits @ ..] if let Some(digits) = digits.get(..4) => {
                let unit =
                    str::from_utf8(digits).ok().and_then(|hex| u32::from_str_radix(hex, 16).ok());
                // Each half of a surrogate pair stands for two bytes.
                (6, unit.and_then(char::from_u32).map_or(2, char::len_utf8))
            }
            [b'\\', _, ..] => (2, 1),
            _ => return len,
        };
        (at, len) = (end + taken, len + added);
    }
}

/// Recognizes common mistakes, such as NaN or comments, and returns a message that explains them.
fn mistake_at(rest: &[u8]) -> Option<&'static str> {
    let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word.as_bytes()));
    Some(match () {
        () if starts(&["NaN", "nan"]) => "JSON has no NaN; write null or a string",
        () if starts(&["Inf", "-Inf", "+Inf", "inf", "-inf"]) => {
            "JSON has no Infinity; write null or a string"
        }
        () if starts(&["//", "/*", "#"]) => "JSON has no comments",
        () if starts(&["'"]) => "JSON has double quotes, not single ones",
        () if starts(&["True", "False", "None"]) => "JSON has true, false and null in lower case",
        () => return None,
    })
}

impl Document {
    /// Adds the one JSON value that `text` holds, with numbers typed as Spark's `parse_json`
    /// types them.
    pub fn push_json(&mut self, text: &[u8]) -> Result<()> {
        if simdutf8::basic::from_utf8(text).is_err() {
            return Err(invalid(text, 0));
        }
        let outer_depth = self.open.len();
        let mut at = 0;
        let mut in_object = false;
        loop {
            match peek(text, &mut at) {
                b'"' => at = self.json_string(text, at)?,
                opening @ (b'{' | b'[') => {
                    self.open(if opening == b'{' { Kind::Object } else { Kind::Array })?;
                    at += 1;
                    // In ASCII, `]` and `}` are `[` and `{` plus 2.
                    if peek(text, &mut at) != opening + 2 {
                        in_object = opening == b'{';
                        if in_object {
                            at = self.json_key(text, at)?;
                        }
                        continue;
                    }
                    at += 1;
                    self.close()?;
                }
                b't' => at = self.json_word(text, at, b"true", Scalar::Boolean(true))?,
                b'f' => at = self.json_word(text, at, b"false", Scalar::Boolean(false))?,
                b'n' => at = self.json_word(text, at, b"null", Scalar::Null)?,
                _ => {
                    let (number, len) =
                        number::parse(&text[at..]).ok_or_else(|| invalid(text, at))?;
                    if len > MAX_NUMBER_BYTES {
                        return Err(too_long("number", MAX_NUMBER_BYTES));
                    }
                    self.push(number)?;
                    at += len;
                }
            }
            loop {
                match (peek(text, &mut at), in_object) {
                    _ if self.open.len() == outer_depth => {
                        return if at == text.len() { Ok(()) } else { Err(invalid(text, at)) };
                    }
                    (b',', _) => break,
                    (b'}', true) | (b']', false) => self.close()?,
                    _ => return Err(invalid(text, at)),
                }
                at += 1;
                in_object = self.innermost() == Some(Kind::Object);
            }
            at += 1;
            if in_object {
                at = self.json_key(text, at)?;
            }
        }
    }

    #[inline(always)]
    fn json_word(
        &mut self,
        text: &[u8],
        at: usize,
        word: &[u8],
        scalar: Scalar<'_>,
    ) -> Result<usize> {
        if !text[at..].starts_with(word) {
            return Err(invalid(text, at));
        }
        self.push(scalar).map(|()| at + word.len())
    }

    #[inline(always)]
    fn json_string(&mut self, text: &[u8], quote: usize) -> Result<usize> {
        let end = end_of_plain_text(text, quote + 1);
        if text.get(end) != Some(&b'"') {
            return self
                .with_unescaped(text, quote, |this, string| this.push(Scalar::String(string)));
        }
        self.check_fits(end - quote - 1)?;
        let start = self.scalars.len();
        crate::binary::encode::string_at_start(
            &mut self.scalars,
            &text[quote + 1..],
            end - quote - 1,
        );
        self.end_scalar(start).map(|()| end + 1)
    }

    /// Parses a key and its colon, and returns the position after them.
    #[inline(always)]
    fn json_key(&mut self, text: &[u8], mut at: usize) -> Result<usize> {
        if peek(text, &mut at) != b'"' {
            return Err(invalid(text, at));
        }
        at = match self.keys.add_expected_to_row(&text[at + 1..]) {
            Some((key, len)) => {
                self.next_key = key;
                at + len + 2
            }
            None => self.unexpected_key(text, at)?,
        };
        if peek(text, &mut at) != b':' {
            return Err(invalid(text, at));
        }
        Ok(at + 1)
    }

    fn unexpected_key(&mut self, text: &[u8], quote: usize) -> Result<usize> {
        let add = |this: &mut Self, name: &[u8]| {
            if name.len() > MAX_KEY_BYTES {
                return Err(too_long("key", MAX_KEY_BYTES));
            }
            this.key(name);
            Ok(())
        };
        let end = end_of_plain_text(text, quote + 1);
        if text.get(end) != Some(&b'"') {
            return self.with_unescaped(text, quote, add);
        }
        let before = self.keys.last_added();
        add(self, &text[quote + 1..end])?;
        self.keys.expect_after(before, self.next_key);
        Ok(end + 1)
    }

    /// Decodes the string at `quote`, and returns where it ends.
    fn with_unescaped(
        &mut self,
        text: &[u8],
        quote: usize,
        add: impl FnOnce(&mut Self, &[u8]) -> Result<()>,
    ) -> Result<usize> {
        let mut scratch = std::mem::take(&mut self.json_scratch);
        if text.len() - quote > LARGE_BYTES {
            let len = unescaped_len(text, quote);
            self.check_fits(len)?;
            scratch.clear();
            reserve(&mut scratch, len)?;
        }
        let mut parser = Jiter::with_tape(&text[quote..], scratch);
        let string = parser
            .next_str()
            .map_err(|error| Error::from(JiterError { index: quote + error.index, ..error }))?;
        add(self, string.as_bytes())?;
        let end = quote + parser.current_index();
        self.json_scratch = Some(parser.into_tape())
            .filter(|tape| tape.capacity() < LARGE_BYTES)
            .unwrap_or_default();
        Ok(end)
    }
}
