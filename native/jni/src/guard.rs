//! Turns errors and panics into Java exceptions.

use jni::errors::ThrowRuntimeExAndDefault;
use jni::objects::JThrowable;
use jni::strings::JNIString;
use jni::{Env, EnvUnowned, JValue, jni_sig, jni_str};
use varve_parquet::{Error, without_panics};

use crate::failure::{Failure, Result};
use crate::host;

/// Runs the body of an entry point. On failure it returns a default, with an exception pending.
pub fn guard<'local, T: Default>(
    env: &mut EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    env.with_env(|env| {
        let result = without_panics(|| body(env));
        match (result, host::take_exception()) {
            (Ok(value), _) => Ok(value),
            (Err(failure), Some(original)) if !is_internal(&failure) => {
                env.throw(&*original).map(|()| T::default())
            }
            (Err(failure), _) => throw(env, &failure).map(|()| T::default()),
        }
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

fn is_internal(failure: &Failure) -> bool {
    matches!(failure, Failure::Work(error) if error.is_internal())
}

fn throw(env: &mut Env<'_>, failure: &Failure) -> jni::errors::Result<()> {
    let class = match failure {
        _ if env.exception_check() => return Err(jni::errors::Error::JavaException),
        Failure::State(_) => jni_str!("java/lang/IllegalStateException"),
        Failure::Work(error) if error.is_internal() => {
            jni_str!("io/varve/internal/host/InternalErrorException")
        }
        Failure::Work(error) if error.is_checksum_failure() => {
            jni_str!("io/varve/internal/host/CorruptFileException")
        }
        Failure::Work(error) => return throw_about_input(env, error),
        _ => jni_str!("io/varve/VarveException"),
    };
    env.throw_new(class, JNIString::from(failure.to_string()))
}

/// Throws an exception about bad input. Its message may quote a value, so it also gets a redacted
/// message for logs.
fn throw_about_input(env: &mut Env<'_>, error: &Error) -> jni::errors::Result<()> {
    let message = env.new_string(error.to_string())?;
    let exception = match error.bad_row() {
        Some((row, reason)) => {
            let reason = env.new_string(reason)?;
            env.new_object(
                jni_str!("io/varve/BadRowException"),
                jni_sig!("(Ljava/lang/String;JLjava/lang/String;)V"),
                &[JValue::Object(&message), JValue::Long(row as i64), JValue::Object(&reason)],
            )?
        }
        None => env.new_object(
            jni_str!("io/varve/VarveException"),
            jni_sig!("(Ljava/lang/String;)V"),
            &[JValue::Object(&message)],
        )?,
    };
    let without_values = env.new_string(error.without_values())?;
    env.call_static_method(
        jni_str!("io/varve/internal/host/Redacted"),
        jni_str!("attach"),
        jni_sig!("(Ljava/lang/Throwable;Ljava/lang/String;)V"),
        &[JValue::Object(&exception), JValue::Object(&without_values)],
    )?;
    let exception = env.cast_local::<JThrowable<'_>>(exception)?;
    env.throw(exception)
}
