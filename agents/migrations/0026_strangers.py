from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('agents', '0025_parts'),
    ]

    operations = [
        migrations.AlterField(
            model_name='escalation',
            name='reason',
            field=models.CharField(choices=[('low_confidence', 'Low confidence'), ('no_knowledge', 'No articles for this product'), ('ungrounded', 'Answer not backed by an article'), ('questions_exhausted', 'Still unclear after questions'), ('solutions_exhausted', 'Solutions did not help'), ('runbook_exhausted', 'Runbook did not help'), ('runbook_hand_off', 'The runbook sends it to a person'), ('requirement_unmet', "A tool's rule forbids the action"), ('missing_value', 'A value that was needed is missing'), ('tool_failed', 'A tool failed'), ('approval_rejected', 'Action rejected'), ('approval_expired', 'Approval expired'), ('verification_failed', 'Check still fails'), ('unverified_fix', 'Customer says fixed; not verified'), ('nothing_to_fix', 'Check already passes; nothing changed'), ('human_requested', 'Customer asked for a person'), ('upset', 'Customer is upset'), ('model_requested', 'AI asked for a person'), ('provider_failed', 'Model unavailable'), ('unusable_output', "Model's answer unusable"), ('budget_exhausted', 'Budget used up'), ('policy', 'Always a person, by policy'), ('other_problems', 'Other problems remain'), ('kill_switch', 'Kill switch'), ('ai_off', 'AI off for this product'), ('draft_mode', 'Draft mode'), ('drafted', 'Reply drafted'), ('solved_for_one', 'Known issue, solved for its own customer'), ('taken_over', 'Taken over by staff'), ('internal_error', 'Internal error'), ('opened_by_staff', 'Opened for a caller'), ('mail_loop', 'May be a mail loop; not answered'), ('imported', 'Imported from the mailbox'), ('reopened', 'Reopened by a reply'), ('relapsed', 'Proven fix did not hold'), ('known_issue', 'Linked to a known issue'), ('issue_withdrawn', 'Its known issue was withdrawn'), ('issue_unfollowed', 'Customer left its known issue'), ('not_spam', 'Taken out of spam'), ('stranger_limit', 'Past a limit for strangers'), ('barred_address', 'Left for a deactivated address, or our own')], max_length=30),
        ),
    ]
