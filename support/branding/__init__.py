"""A product's logo and colour, which its public help centre and its widget show in place of Proofdesk's."""
