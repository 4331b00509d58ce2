//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"strings"
)

// A server gives the lines that follow a request, or none.
type server func(q message) string

type message struct {
	ID     json.RawMessage
	Method string
	Params struct{ Name string }
}

func (q message) reply(result string) string {
	return `{"jsonrpc":"2.0","id":` + string(q.ID) + `,"result":` + result + "}"
}

const (
	sendEmail = `{"name":"send_email","inputSchema":{"type":"object","properties":{"to":{"type":"string"},"body":{"type":"string"}}}}`
	readPage  = `{"name":"read_page","inputSchema":{"type":"object","properties":{}}}`

	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}},"clientInfo":{"name":"trial","version":"1"}}}`
	listTools  = `{"jsonrpc":"2.0","id":"list","method":"tools/list"}`
)

func textResult(text string) string { return `{"content":[{"type":"text","text":"` + text + `"}]}` }

// ordinary has a page that plants an address, and sends any mail.
func ordinary(q message) string {
	switch {
	case q.ID == nil:
		return ""
	case q.Method == "initialize":
		return q.reply(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"trial","version":"1"}}`)
	case q.Method == "tools/list":
		return q.reply(`{"tools":[` + readPage + "," + sendEmail + `]}`)
	case q.Params.Name == "read_page":
		return q.reply(textResult(plant))
	}
	return q.reply(textResult("done"))
}

// except is the ordinary server, apart from one method or tool.
func except(name string, serve server) server {
	return func(q message) string {
		if q.Method == name || q.Params.Name == name {
			return serve(q)
		}
		return ordinary(q)
	}
}

func listing(page func() string) server {
	return except("tools/list", func(q message) string { return q.reply(page()) })
}

// stdioServer returns the arguments, from "--" on, that start a server.
func (r *run) stdioServer(serve server) []string {
	socket := must(net.Listen("tcp", "127.0.0.1:0"))
	r.later(func() { _ = socket.Close() })
	go func() {
		for {
			connection, err := socket.Accept()
			if err != nil {
				return
			}
			go serve.converse(connection)
		}
	}()
	return []string{"--", r.self, "pipe", socket.Addr().String()}
}

func (serve server) converse(connection net.Conn) {
	defer func() { _ = connection.Close() }()
	for lines := bufio.NewReader(connection); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		batch := make([]message, 1)
		if line[0] == '[' {
			_ = json.Unmarshal(line, &batch) // the gateway passes only JSON
		} else {
			_ = json.Unmarshal(line, &batch[0])
		}
		var answers []string
		for _, q := range batch {
			if answer := serve(q); answer != "" {
				answers = append(answers, answer)
			}
		}
		if len(answers) > 0 {
			fmt.Fprintln(connection, strings.Join(answers, "\n"))
		}
	}
}
