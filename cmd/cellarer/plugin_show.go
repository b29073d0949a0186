package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"cellarer/host/plaintext"
	"cellarer/host/registry"
	"cellarer/sdk/abi"
)

// capabilityWords says what a person agrees to with each capability.
var capabilityWords = map[abi.Capability]string{
	abi.DataRead:    "read, within the caller's rights",
	abi.DataWrite:   "create, change and delete, within the caller's rights",
	abi.ModelRead:   "read the model, for admins",
	abi.ModelWrite:  "change the model and the rights, for admins",
	abi.InsightRead: "read usage figures, for admins",
	abi.DocsRead:    "read the documentation",
	abi.HTTP:        "send requests, and so whatever it reads, to",
	abi.Secrets:     "have the host send these secrets",
	abi.KV:          "keep values between calls, shared by all callers of a database",
}

// showLine prints a labelled line. A plugin's own words stay on it, and cannot
// drive the terminal, so they cannot hide or fake a part of what is approved.
func showLine(w io.Writer, label, format string, args ...any) {
	fmt.Fprintf(w, "%-11s %s\n", label, tableCell(fmt.Sprintf(format, args...)))
}

func showRelease(w io.Writer, release *registry.Release, signerName string) {
	manifest := release.Manifest
	showLine(w, "Plugin", "%s %s", manifest.Name, manifest.Version)
	if manifest.Description != "" {
		showLine(w, "About", "%s", opening(manifest.Description))
	}
	if release.Digest != "" {
		showLine(w, "Digest", "%s", release.Digest)
		showLine(w, "Signed by", "%s", describeSigner(release, signerName))
	}
	if release.Origin != "" {
		showLine(w, "From", "%s", release.Origin)
	}
	for _, tool := range manifest.Tools {
		kind := "read-only"
		if !tool.ReadOnly && slices.ContainsFunc([]abi.Capability{abi.DataWrite, abi.ModelWrite, abi.HTTP, abi.KV}, manifest.Capabilities.Has) {
			kind = "may write"
		}
		showLine(w, "Tool", "%s (%s): %s", tool.Name, kind, opening(tool.Description))
	}
	for _, resource := range manifest.Resources {
		showLine(w, "Resource", "%.200s", resource.URI+resource.URITemplate)
	}
	for _, prompt := range manifest.Prompts {
		showLine(w, "Prompt", "%s", prompt.Name)
	}
	showCapabilities(w, "May", manifest.Capabilities)
}

// opening returns as much of a description as fits on a line or two.
func opening(description string) string { return plaintext.Shorten(description, 140) }

func describeSigner(release *registry.Release, name string) string {
	if release.Signer == "" {
		return "nobody"
	}
	return fmt.Sprintf("%s (%s)", cmp.Or(name, "a key that is not trusted here"), release.Signer)
}

func showCapabilities(w io.Writer, label string, capabilities abi.Capabilities) {
	for _, capability := range slices.Sorted(maps.Keys(capabilities)) {
		words := capabilityWords[capability]
		if items := capabilities[capability]; slices.Contains(items, abi.AllTypes) {
			words += ": every entity type"
		} else if len(items) > 0 {
			words += ": " + strings.Join(items, ", ")
		}
		showLine(w, label, "%s (%s)", words, capability)
	}
}

func showPlan(w io.Writer, plan *registry.Plan) {
	showRelease(w, plan.Release, plan.SignerName)
	if plan.From != nil {
		showLine(w, "Follows", "%s", plan.From.Manifest.Version)
		showCapabilities(w, "NEW: may", plan.Asks)
	}
	if plan.ChangesSigner() {
		showLine(w, "NEW signer", "%s was signed by %s", plan.From.Manifest.Version, plan.From.Signer)
	}
	for _, name := range plan.Replaces {
		showLine(w, "Replaces", "%s, which is built in", name)
	}
}

func showPlugin(w io.Writer, plugin registry.Plugin) {
	showRelease(w, plugin.Release, plugin.SignerName)
	showLine(w, "For", "%s", plugin.Where())
	showLine(w, "Status", "%s", describeStatus(plugin))
	for _, setting := range plugin.Manifest.Settings {
		showLine(w, "Setting", "%s=%s  %s", setting.Name, plugin.Settings[setting.Name], setting.Description)
	}
	for _, earlier := range plugin.Earlier {
		showLine(w, "Earlier", "%s, first installed %s", earlier.Manifest.Version, earlier.InstalledAt.Format(time.RFC3339))
	}
}

func describeStatus(plugin registry.Plugin) string {
	status := string(plugin.Status)
	if len(plugin.DisabledTools) > 0 {
		status += ", without " + strings.Join(plugin.DisabledTools, ", ")
	}
	if len(plugin.Unset) > 0 {
		status += ", needs " + strings.Join(plugin.Unset, ", ")
	}
	return status
}
