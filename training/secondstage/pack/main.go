// Command pack rounds a trained second stage, and writes it in the form that the binary embeds.
//
//	pack FOLDER > builtin.bin
package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/vouchgate/vouchgate/internal/scan/safetensors"
	"github.com/vouchgate/vouchgate/internal/scan/secondstage"
)

const layers = 6

func main() {
	if err := run(os.Args[len(os.Args)-1]); err != nil {
		log.Fatal(err)
	}
}

func run(folder string) error {
	pieces, piecesErr := os.ReadFile(filepath.Join(folder, "pieces.txt"))
	weights, weightsErr := os.ReadFile(filepath.Join(folder, "model.safetensors"))
	if err := errors.Join(piecesErr, weightsErr); err != nil {
		return err
	}
	tensors, err := safetensors.Open(bytes.NewReader(weights))
	if err != nil {
		return err
	}
	file, err := secondstage.Pack(strings.Fields(string(pieces)), layers, tensors.Read)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(file)
	return err
}
