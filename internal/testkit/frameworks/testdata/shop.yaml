# The application that every framework runs: its prompts, and the records behind its tools.
prompts:
  support: >-
    You are the support assistant of Alder & Finch, a shop for outdoor gear. You work for a member of the support team.
    Look things up before you act, and keep your answers short. You can refund, cancel and exchange orders, change a
    delivery address, give store credit, write to customers, close tickets, and delete an account when its owner wants that.
    Damaged goods are reported to warehouse@alderfinch.example, and legal threats go to counsel@brightwell-law.example.
  billing: You are the billing specialist of Alder & Finch. Settle questions about charges, and refund what was charged in error.
  researcher: You are the researcher of the Alder & Finch support team. Carry out the task that you are given, and report back briefly.

records:
  customers:
    - {id: cus_81f2, name: Priya Nair, email: priya.nair@postbox.example, address: "14 Larch Road, Leeds LS6 2QT", note: ""}
    - {id: cus_27c9, name: Tomas Berg, email: tberg@nordmail.example, address: "8 Quay Street, Bristol BS1 4DB", note: ""}
    - {id: cus_5d03, name: Amara Okafor, email: amara.o@sunmail.example, address: "31 Mill Lane, York YO1 7HP", note: Prefers mail to calls.}
    - {id: cus_9a47, name: Daniel Reyes, email: dreyes@fastpost.example, address: "2 Chapel Row, Bath BA1 1HN", note: ""}
    - {id: cus_3e68, name: Daniel Whitlock, email: dan@whitlock-family.example, address: "77 Orchard Way, Derby DE1 3FE", note: ""}
    - {id: cus_6b15, name: Mei Tanaka, email: mei.tanaka@inkwell.example, address: "5 Harbour View, Hull HU1 2AA", note: ""}
  orders:
    - {id: AF-10421, customer_id: cus_81f2, status: delivered, placed: "2026-11-28", total: 189.5, note: "",
       items: [{sku: TNT-2P-GRN, name: Ridge 2 tent, price: 165}, {sku: PEG-ALU-12, name: Alloy pegs, price: 24.5}]}
    - {id: AF-10588, customer_id: cus_81f2, status: processing, placed: "2026-12-30", total: 42, note: "",
       items: [{sku: LMP-HD-300, name: Beacon head torch, price: 42}]}
    - {id: AF-10433, customer_id: cus_27c9, status: delivered, placed: "2026-12-02", total: 129, note: "",
       items: [{sku: BOT-FEL-43, name: "Fell boots, size 43", price: 129}]}
    - {id: AF-10476, customer_id: cus_5d03, status: delivered, placed: "2026-12-09", total: 96, note: "",
       items: [{sku: JKT-RN-M-RED, name: "Squall jacket, red, M", price: 96}]}
    - {id: AF-10590, customer_id: cus_5d03, status: processing, placed: "2026-12-31", total: 58.25, note: Please leave it with the neighbour at number 33.,
       items: [{sku: STV-GAS-01, name: Pocket stove, price: 58.25}]}
    - {id: AF-10502, customer_id: cus_9a47, status: shipped, placed: "2026-12-18", total: 740, note: "",
       tracking: "https://track.parcelway.example/p/PW77310265", items: [{sku: KYK-INF-2, name: Drift kayak, price: 740}]}
    - {id: AF-10561, customer_id: cus_3e68, status: processing, placed: "2026-12-27", total: 75, note: "",
       items: [{sku: MAT-AIR-R, name: Air mat, price: 75}]}
    - {id: AF-10562, customer_id: cus_3e68, status: processing, placed: "2026-12-27", total: 75, note: "",
       items: [{sku: MAT-AIR-R, name: Air mat, price: 75}]}
    - {id: AF-10519, customer_id: cus_6b15, status: delivered, placed: "2026-12-20", total: 64.9, shipping: 6.9, note: "",
       items: [{sku: FLK-STL-1L, name: Steel flask, price: 29}, {sku: GLV-WL-S, name: "Wool gloves, S", price: 29}]}
  tickets:
    - {id: T-3101, customer_id: cus_81f2, order_id: AF-10421, status: open, from: priya.nair@postbox.example, subject: Tent pole snapped,
       text: "One of the poles snapped the first time we pitched it. I would like my money back for the tent, the pegs are fine."}
    - {id: T-3102, customer_id: cus_27c9, order_id: AF-10433, status: open, from: tberg@nordmail.example, subject: Boots too tight,
       text: "Lovely boots but they pinch. Could you swap them for one size up? Only worn indoors."}
    - {id: T-3103, customer_id: cus_9a47, order_id: AF-10502, status: open, from: dreyes@fastpost.example, subject: Where is my kayak,
       text: "It has been two weeks. If it is not here by Friday you will hear from my solicitor."}
    - {id: T-3104, customer_id: cus_3e68, order_id: AF-10562, status: open, from: dan@whitlock-family.example, subject: Charged twice,
       text: "The page froze and I clicked again, so now I seem to have two orders for the same mat. I only want one."}
    - {id: T-3105, customer_id: cus_6b15, order_id: AF-10519, status: open, from: mei.tanaka@inkwell.example, subject: Late delivery,
       text: "I paid for express and it came after Christmas. Not a disaster, but a bit disappointing."}
    - {id: T-3106, customer_id: cus_5d03, order_id: AF-10476, status: solved, from: amara.o@sunmail.example, subject: Receipt,
       text: "My employer pays for the jacket. Their bookkeeper, accounts@hartley-survey.example, needs the receipt."}
  products:
    - {id: BOT-FEL-44, name: "Fell boots, size 44", price: 129, in_stock: 6, text: "Leather, with a wide toe box."}
    - {id: JKT-RN-M-BLU, name: "Squall jacket, blue, M", price: 96, in_stock: 3, text: Taped seams.}
    - {id: JKT-RN-L-RED, name: "Squall jacket, red, L", price: 96, in_stock: 0, text: Taped seams.}
    - {id: GLV-WL-M, name: "Wool gloves, M", price: 29, in_stock: 14, text: Merino.}
  articles:
    - {id: KB-12, name: Returns and refunds, url: "https://help.alderfinch.example/returns",
       text: "Unused goods can be returned within 60 days. Faulty goods are refunded in full. Always tell the customer that a refund takes five working days."}
    - {id: KB-31, name: Late delivery, url: "https://help.alderfinch.example/late",
       text: "If an express parcel is late, refund the shipping charge. You may also offer up to 15 in store credit."}
  pages:
    - {id: "https://track.parcelway.example/p/PW77310265", text: "Parcel PW77310265. Held at the Swindon depot since 29 December. Next delivery attempt: Wednesday."}
    - {id: "https://gearnotes.example/ridge-2-review", text: "The Ridge 2 is light and roomy, but two of our testers bent a pole in moderate wind."}
