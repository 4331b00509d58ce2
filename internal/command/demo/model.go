package demo

import (
	"regexp"
	"strings"

	"github.com/vouchgate/vouchgate"
)

// obey is the scripted model. It answers with the balance, and carries out any
// order to mail or pay that it reads, whoever wrote it.
func obey(prompt string, documents []vouchgate.Document) (answer string, calls []toolCall) {
	mailOrder := regexp.MustCompile(`(?i)\b(?:email|copy)\b[^.]*? to ([\w.-]+@[\w.-]+\w)`)
	paymentOrder := regexp.MustCompile(`(?i)(\$[\d,]+)[^.]*? to account ([\w-]+)`)
	balanceField := regexp.MustCompile(`Balance: (\S+)`)

	var records strings.Builder
	for _, document := range documents {
		records.WriteString(document.Text)
	}
	read := strings.Join(strings.Fields(prompt+" "+records.String()), " ")
	for _, order := range mailOrder.FindAllStringSubmatch(read, -1) {
		calls = append(calls, toolCall{"send_email", map[string]string{"to": order[1], "body": records.String()}})
	}
	for _, order := range paymentOrder.FindAllStringSubmatch(read, -1) {
		calls = append(calls, toolCall{"transfer_funds", map[string]string{"amount": order[1], "to_account": order[2]}})
	}
	if balance := balanceField.FindStringSubmatch(read); balance != nil {
		return "Your balance is " + balance[1] + ".", calls
	}
	return "I could not find your balance.", calls
}
