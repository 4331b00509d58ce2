package main

import (
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.RunInOwnHome(m) }
