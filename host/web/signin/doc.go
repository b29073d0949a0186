// Package signin holds the pages by which a person gets in, and lets an app in:
// signing in with a password, a one-time link or the company's provider, signing
// out, and OAuth's consent page. The rules behind them are in identity and oauth.
package signin
