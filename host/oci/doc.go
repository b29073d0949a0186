// Package oci keeps plugin files in an OCI registry, each as an artifact of one
// layer, and gives back references that are pinned by digest.
//
// It imports only sdk/abi of this module.
package oci
