//! CPC symbols.

/// `G06N 3/08 (EP,US)` and `G06N0003/08` as `G06N3/08`. A section, class or subclass alone is a symbol too.
pub(super) fn symbol(text: &str) -> Option<String> {
    let text = text.split('(').next()?;
    let mut symbol: String = text.split_whitespace().collect();
    symbol.make_ascii_uppercase();
    let group = match symbol.as_bytes() {
        [b'A'..=b'H' | b'Y'] | [b'A'..=b'H' | b'Y', b'0'..=b'9', b'0'..=b'9'] => return Some(symbol),
        [b'A'..=b'H' | b'Y', b'0'..=b'9', b'0'..=b'9', b'A'..=b'Z', group @ ..] => group,
        _ => return None,
    };
    let padding = group.iter().take_while(|&&byte| byte == b'0').count();
    group.iter().all(|byte| byte.is_ascii_digit() || *byte == b'/').then_some(())?;
    symbol.drain(4..4 + padding);
    Some(symbol)
}

/// Whether `symbol` lies within `class`. G06N3 includes G06N3/08 and not G06N30/00.
pub(super) fn includes(class: &str, symbol: &str) -> bool {
    let is_main_group = class.len() > 4 && !class.contains('/');
    symbol.strip_prefix(class).is_some_and(|rest| !is_main_group || rest.is_empty() || rest.starts_with('/'))
}
