slug: sync
name: Sync
categories: [Account, Billing, Devices, Files]
