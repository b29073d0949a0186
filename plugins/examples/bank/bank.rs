//! A plugin in Rust that needs nothing but docs/abi.md. It checks an IBAN,
//! and finds the customer whom it belongs to.
//!
//!     rustc --edition 2024 --target wasm32-unknown-unknown --crate-type cdylib \
//!         -C opt-level=s -C lto -C strip=debuginfo bank.rs
//!     cellarer plugin install bank.wasm --db shop

const MANIFEST: &str = r#"{
  "name": "bank",
  "version": "1.0.0",
  "capabilities": {"data:read": ["Customer"]},
  "tools": [
    {"name": "check_iban", "capabilities": {},
     "description": "Checks an IBAN's form and check digits, and prints it in groups of four.",
     "input": {"type": "object", "properties": {"iban": {"type": "string"}}, "required": ["iban"]}},
    {"name": "find_payer",
     "description": "Finds the customers who have an IBAN, such as the sender of a payment.",
     "input": {"type": "object", "properties": {"iban": {"type": "string"}}, "required": ["iban"]}}
  ]
}"#;

type Handle = i32;

const INPUT: Handle = 1;

mod host {
    use super::Handle;

    #[link(wasm_import_module = "cellarer")]
    unsafe extern "C" {
        pub fn create(data: *const u8, length: usize) -> Handle;
        pub safe fn size(handle: Handle) -> usize;
        pub fn read(handle: Handle, into: *mut u8);
        pub fn call(operation: *const u8, length: usize, args: Handle) -> Handle;
        pub fn log(line: *const u8, length: usize);
    }
}

fn create(json: &str) -> Handle {
    unsafe { host::create(json.as_ptr(), json.len()) }
}

fn read(handle: Handle) -> Vec<u8> {
    let mut data = vec![0; host::size(handle)];
    unsafe { host::read(handle, data.as_mut_ptr()) };
    data
}

fn call(operation: &str, args: &str) -> Handle {
    unsafe { host::call(operation.as_ptr(), operation.len(), create(args)) }
}

fn log(line: &str) {
    unsafe { host::log(line.as_ptr(), line.len()) }
}

#[unsafe(no_mangle)]
extern "C" fn cellarer_describe() -> Handle {
    // The hook is a part of the snapshot, so it serves every call.
    std::panic::set_hook(Box::new(|panic| log(&panic.to_string())));
    create(MANIFEST)
}

#[unsafe(no_mangle)]
extern "C" fn cellarer_call(_kind: i32, index: i32) -> Handle {
    match (index, parse_iban(&read(INPUT))) {
        (0, Ok(iban)) => create(&format!(r#"{{"valid":true,"iban":"{}"}}"#, grouped(&iban))),
        (0, Err(reason)) => create(&format!(r#"{{"valid":false,"reason":"{reason}"}}"#)),
        // The gate's answer, or its refusal, is passed on without being read.
        (_, Ok(iban)) => call(
            "search_entities",
            &format!(
                r#"{{"type":"Customer","filter":"upper(IBAN) in (:plain, :grouped)","params":{{"plain":"{iban}","grouped":"{}"}}}}"#,
                grouped(&iban)
            ),
        ),
        (_, Err(reason)) => -create(&format!(
            r#"{{"code":"invalid","message":"that is no IBAN: {reason}","hint":"check it for a typing error"}}"#
        )),
    }
}

/// Returns the IBAN in capitals, without spaces. The host has checked that the
/// arguments are one member, a string, so that lies between the third quote and
/// the last. A plugin with richer arguments would use serde_json.
fn parse_iban(arguments: &[u8]) -> Result<String, &'static str> {
    let arguments = String::from_utf8_lossy(arguments);
    let value = arguments.splitn(4, '"').nth(3).and_then(|rest| rest.rsplit_once('"'));
    let iban = value.map_or("", |(value, _)| value).replace(' ', "").to_ascii_uppercase();
    let bytes = iban.as_bytes();
    if !(15..=34).contains(&bytes.len()) || !bytes.iter().all(u8::is_ascii_alphanumeric) {
        return Err("it must be 15 to 34 letters and digits");
    }
    if !bytes[..2].iter().all(u8::is_ascii_alphabetic) || !bytes[2..4].iter().all(u8::is_ascii_digit) {
        return Err("it must begin with two letters and two digits");
    }
    let rotated = iban[4..].chars().chain(iban[..4].chars());
    let remainder = rotated
        .filter_map(|c| c.to_digit(36))
        .fold(0, |sum, digit| (sum * if digit < 10 { 10 } else { 100 } + digit) % 97);
    if remainder != 1 {
        return Err("its check digits do not match");
    }
    Ok(iban)
}

fn grouped(iban: &str) -> String {
    let groups: Vec<_> = iban.as_bytes().chunks(4).map(String::from_utf8_lossy).collect();
    groups.join(" ")
}
