//! Declaring a struct together with its default.

/// Declares a struct, and implements `Default` by the value that is written beside each.
macro_rules! with_defaults {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident $(<$($parameter:ident),*>)? {
        $($(#[$doc:meta])* $access:vis $field:ident: $type:ty = $default:expr,)*
    }) => {
        $(#[$attribute])*
        $visibility struct $name $(<$($parameter),*>)? {
            $($(#[$doc])* $access $field: $type,)*
        }

        impl $(<$($parameter),*>)? Default for $name $(<$($parameter),*>)? {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}
pub(crate) use with_defaults;
