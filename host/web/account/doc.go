// Package account serves the pages that are about the visitor: their databases
// at /, and at /account their password, personal tokens and connected apps.
//
// The administration pages show another member's token and apps with the same
// parts: [Holder] and [Apps].
package account
