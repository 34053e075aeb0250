# Credentials carry this address, so set the real one before the first is issued.
publicUrl: http://localhost:8080

# The password comes from PGPASSWORD.
database: postgres://gate@database/gate

# Behind a proxy that ends TLS, name its address or subnet.
trustProxy: []

# List at least two: under payments-operations, a large payment waits for two different supervisors.
supervisors:
  # - { did: "did:key:z6Mk...", name: Day shift }
  # - { did: "did:key:z6Mk...", name: Night shift }

relyingParties:
  # - { did: "did:key:z6Mk...", name: Payments API }
