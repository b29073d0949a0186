package collections

// manualSynonyms leads from the words of other products to the manual's. A key
// is one word, and matches its inflected forms.
var manualSynonyms = map[string]string{
	// Data
	"table": "entity type", "row": "entity", "record": "entity", "column": "property", "field": "property",
	"tenant": "database", "join": "reference", "foreign": "reference", "relation": "reference",
	"trigger": "script", "hook": "script", "migration": "schema changes", "alter": "schema changes",
	// Reading and writing
	"pagination": "next page", "offset": "skip", "order": "sort", "total": "sum", "insert": "create",
	"retry": "repeat", "revert": "undo", "restore": "undo", "upload": "attachment", "transaction": "atomic",
	"excel": "xlsx", "spreadsheet": "xlsx",
	// Access
	"permission": "grant", "privilege": "grant", "acl": "share", "role": "group", "colleague": "member",
	"guest": "anonymous", "unauthenticated": "anonymous", "login": "token", "firewall": "IP address",
	"whitelist": "allow list", "ssl": "tls", "https": "tls",
	// Plugins
	"extension": "plugin", "addon": "plugin", "rest": "custom API", "timeout": "time limit", "quota": "limit",
}
