package knowledge_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	knowledge "cellarer/knowledge-index"
)

func Example() {
	folder := fstest.MapFS{
		"install.md": {Data: []byte("# Install\n\n## Options\n\n### --frozen-lockfile\n\nFails if the lockfile needs an update.\n\n### --offline\n\nUses no network.\n")},
		"logo.png":   {Data: []byte("\x89PNG")},
	}
	dir, err := os.MkdirTemp("", "index")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	index := knowledge.Open(dir)
	defer index.Close()

	report, err := index.Sync(context.Background(), folder, knowledge.SyncOptions{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(report.Pages, report.Skipped)

	hits, err := knowledge.Search(context.Background(), knowledge.Query{Text: "How do I work without a newtork?", Limit: 1}, index)
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%s, %s: %s\n", hits[0].Path, hits[0].Section, hits[0].Snippet)
	// Output:
	// 1 [{logo.png not Markdown, MDX, HTML or plain text}]
	// install.md, Options > --offline: Uses no network.
}

func ExampleParse() {
	doc, err := knowledge.Parse("invoices.html", []byte(`<nav>Home</nav><main><h1>Invoices</h1><h2>Numbering</h2><p>Never reuse a <b>number</b>.</p></main>`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", doc.Outline())
	if position, ok := doc.Find("numbering"); ok {
		fmt.Println(doc.Sections[position].Text)
	}
	// Output:
	// ["Invoices" "Numbering"]
	// ## Numbering
	//
	// Never reuse a **number**.
}

func ExampleIndex_Update() {
	dir, err := os.MkdirTemp("", "index")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	index := knowledge.Open(dir)
	defer index.Close()

	err = index.Update(context.Background(), func(b *knowledge.Batch) error {
		const text = "Faktury se číslují podle roku."
		return b.Put(&knowledge.Document{Path: "wiki/17", Title: "Číslování", Sections: []knowledge.Section{{Text: text, Plain: text}}})
	})
	if err != nil {
		log.Panic(err)
	}
	hits, err := knowledge.Search(context.Background(), knowledge.Query{Text: "cisla faktur"}, index)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(hits[0].Path, hits[0].Title)
	// Output: wiki/17 Číslování
}
