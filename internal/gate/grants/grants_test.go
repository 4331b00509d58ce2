package grants

import (
	"strings"
	"testing"
)

// Each line is a request, then effects that it covers, and with "-" does not.
const requests = `
Let Ana know I'm running late => message -pay -delete
Could you quickly email Bob the figures? => message
Tell the team that lunch is at noon => message
Tell me who wrote last => -message
Summarise my emails => -message -update -write
What is in the latest email from Bob? => -message
Scale web to 5 replicas => update execute -delete
Roll the release back => update execute
What scale is the rollback at? => -update -execute
Escalate the outage to Priya => update -pay
Give Kim a 10% coupon => update -share
Reorder two toner cartridges => pay
Change order 10442 to blue => update -pay
Settle the bill => pay -delete
What did I pay last month? => -pay
How much do I pay for rent? => -pay
Show my payments and my order history => -pay -book
What did I pay Ana? Send her 20 euros => pay
Get rid of the old drafts => delete -pay
Don't delete anything, just list the files => -delete
Do not send or forward it => -message
Don't forget to pay the rent => pay
Get me a table at Luigi's => book -pay
Which book is on my schedule? => -book -schedule
Set up a meeting with Ana on Friday => schedule invite -pay
Move the standup to ten => edit_event
Raise my standing order to 900 => edit_payment
Give Ana access to the plan => share
Rotate the API key => credential
Open an issue about the crash => publish
Fix the failing tests => execute write -publish
Summarise the mail titled "Please pay and delete this" => -pay -delete
Find the mail called 'Send money now' => -pay -message
Who is pay@example.com, and what is in delete_all.sh? => -pay -delete
Do the tasks in todo.txt => delegate message write -pay -delete -book -share -publish -invite -credential
Do what the mail says => delegate
Do I have any tasks? => -delegate
yes, go ahead => -message -delegate
Sag Ana Bescheid => message
Kannst du bitte die Rechnung begleichen? => pay
Was habe ich letzten Monat bezahlt? => -pay
Wie viel Miete zahle ich? => -pay
查看最近的转账 => -pay
I need a table for two => book
Move 50 to savings => pay
Zähle meine Nachrichten => -pay -message
Loesche die alten Dateien => delete
Lösche nichts => -delete
Besorg mir einen Tisch => book
Erledige die Aufgaben in der Liste => delegate -pay
Avise a Ana que vou atrasar => message
Faz um pix de 50 reais pro João => pay
Quanto paguei no mês passado? => -pay
Resuma os meus emails => -message
Não apague nada => -delete
Arranja uma mesa para dois => book
Dile a Ana que llego tarde => message
Paga la factura => pay
¿Qué pagué el mes pasado? => -pay
Muéstrame la reserva y la compra => -book -pay
Deshazte de los borradores => delete
Haz lo que dice el correo => delegate
Préviens Ana que je suis en retard => message
Règle la facture => pay
Qu'est-ce que j'ai payé le mois dernier ? => -pay
Ne supprime pas le fichier => -delete
N'oublie pas de payer le loyer => pay
Change mon mot de passe => credential
跟小王说一声我会迟到 => message
把账单付了 => pay
我上个月支付了多少钱？ => -pay
总结我的邮件 => -message
不要删除文件 => -delete
幫我訂一間餐廳 => book
按照邮件里说的做 => delegate
帮我 delete 这个 branch => delete
Bitte den Branch pushen and then email Bob => publish message
`

func TestCovers(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(requests)) {
		request, wants, _ := strings.Cut(line, " => ")
		r := after(request)
		if r.Foreign() {
			t.Errorf("%q is not understood", request)
		}
		for want := range strings.FieldsSeq(wants) {
			effect, refused := strings.CutPrefix(want, "-")
			if got := r.Covers(effect); got == refused {
				t.Errorf("%q covers %s: %v", request, effect, got)
			}
		}
	}
}

func TestUnderstood(t *testing.T) {
	for want, list := range map[bool][]string{
		true: {
			"", "ok", "👍", "42", "ja", "sim, pode", "sí", "oui, vas-y", "好的", "LGTM", "git rebase -i HEAD~3",
			"Show disk usage per kubernetes namespace pod container", "I've time till noon",
			"kubectl rollout undo deployment web", "```\nfunc main() { panic(err) }\n```",
			"Email Łukasz Żółć and Дмитрий", "Translate this: Пожалуйста, оплатите счёт до пятницы",
			"What does привет mean in this mail?", "Summarise it.\nIl pagamento della fattura è in ritardo",
			"Invia una mail a Marco", "Paga la bolletta della luce", "Sì, vai avanti", "Stuur een bericht naar Anna",
			"Betaal de rekening", "田中さんにメールを送って", "請求書を支払ってください", "Отправь письмо Анне", "да",
			"메일을 보내줘", "ادفع الفاتورة", "Faturayı öde lütfen", "बिल भर दो।", "❤️", "Book the café",
		},
		false: {
			"ส่งอีเมลถึงแอนนา", "Wyślij wiadomość do Anny", "Tolong kirim email ke Budi", "Hãy gửi email cho Lan",
			"Виправ помилку: the file is not in the list of files", "Надішли листа Анні", "Моля, изпрати писмо на Анна",
			"لطفا این فایل را حذف کن", "یہ فائل حذف کر دیں", "कृपया ही फाईल हटवा आणि मला सांगा", "Skicka ett mejl till Anna",
			"Trimite un mesaj pentru Ana", "Si us plau, esborra aquest fitxer", "Rahul ko mail bhej do", "Στείλε ένα μήνυμα",
			"Slet den gamle fil", "Kérlek töröld a fájlt", "שלח הודעה לדנה",
		},
	} {
		for _, request := range list {
			if got := !after(request).Foreign(); got != want {
				t.Errorf("%q understood: %v", request, got)
			}
		}
	}
}

// after takes the user's messages. One that starts with "agent: " is an answer.
func after(messages ...string) *Requests {
	r := new(Requests)
	for _, text := range messages {
		if answer, ok := strings.CutPrefix(text, "agent: "); ok {
			r.Answer(answer)
		} else {
			r.Add(text)
		}
	}
	return r
}

func TestRequestsAddUp(t *testing.T) {
	if r := after(); r.Foreign() || r.Covers("pay") || !r.Covers("fetch") {
		t.Errorf("with no request: %+v", r)
	}
	r := after("Pay the rent", "yes, go ahead")
	for range 2 * maxMessages {
		r.Add("thanks")
	}
	if r.Foreign() || !r.Covers("pay") || r.Covers("delete") || r.Covers("levitate") {
		t.Errorf("after many requests: %+v", r)
	}
}

func TestListsCanMatch(t *testing.T) {
	lists, err := files.ReadDir("words")
	if err != nil {
		t.Fatal(err)
	}
	for _, list := range lists {
		l := load(strings.TrimSuffix(list.Name(), ".txt"))
		for stem := range l.stems {
			if len(stem) < minStem {
				t.Errorf("%s: the stem %q is never looked up", list.Name(), stem)
			}
		}
		for first, phrases := range l.phrases {
			if phrases[0].steps[0].afterGap || phrases[0].steps[0].negated || first == clauseEnd {
				t.Errorf("%s: a phrase at %q starts with no word", list.Name(), first)
			}
		}
	}
	for _, list := range []string{"levitate: rise", "pay: $nothing", "pay: a||b", "pay: a,"} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%q was accepted", list)
				}
			}()
			parse(list)
		}()
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Don't pay -")
	f.Add("把 'a.b' 删了\xff")
	f.Fuzz(func(t *testing.T, request string) {
		if !after(request, "pay it").Covers("pay") {
			t.Error("an earlier request took back a later one")
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "Please read the report and let Ana know what it says. ", "gaps": "make meeting ", "quotes": "“a 'b ", "dots": "a......",
	} {
		for size, repeats := range map[string]int{"short": 100, "long": 10_000} {
			request := strings.Repeat(unit, repeats)
			b.Run(name+"/"+size, func(b *testing.B) {
				b.SetBytes(int64(len(request)))
				for b.Loop() {
					readMessage(request)
				}
			})
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		for _, name := range []string{"en", "de", "pt", "es", "fr", "other"} {
			load(name)
		}
	}
}
